// In force beside any other rules: the model does not answer for its own actions.

@id("blackbox.self-approval")
@reason("Only a person may answer for an action, or change the recorder.")
forbid (principal, action == Action::"run", resource)
when {
  resource.name like "*blackbox*" ||
  (["node", "npx", "npm", "pnpm", "yarn", "bunx"].contains(resource.name) && resource.line like "*blackbox*")
}
when { resource.args.containsAny(["approve", "reject", "open", "prune", "down"]) || resource.dynamic };

@id("blackbox.data-folder")
@reason("Blackbox's token, settings and records are not part of the task.")
forbid (principal, action, resource is File)
when { resource.in_data_folder };
