// What cannot be undone.

@id("destructive.recursive-delete")
@reason("It deletes a whole tree. Delete the files that you mean, by name.")
forbid (principal, action == Action::"run", resource)
when {
  (resource.name == "rm" && (resource.options.containsAny(["-r", "-R"]) || resource.line like "* --r*")) ||
  (resource.name == "find" && resource.args.contains("-delete")) ||
  (resource.name == "rsync" && resource.line like "* --del*")
};

@id("destructive.unknown-target")
@reason("What it deletes is known only when it runs. Write the names out.")
forbid (principal, action == Action::"run", resource)
when { ["rm", "unlink"].contains(resource.name) && resource.dynamic };

@id("destructive.wipe")
@reason("It overwrites a disk or a file for good.")
forbid (principal, action, resource)
when {
  (resource is Program && (["shred", "wipefs", "mkswap"].contains(resource.name) || resource.name like "mkfs*")) ||
  (resource is File &&
    (action == Action::"write" || ["dd", "tee", "cp"].contains(resource.program)) &&
    (resource.path like "/dev/sd*" || resource.path like "/dev/vd*" || resource.path like "/dev/xvd*" ||
     resource.path like "/dev/nvme*" || resource.path like "/dev/disk*" || resource.path like "/dev/rdisk*"))
};

@id("destructive.git-discard")
@outcome("ask")
@reason("It can discard work that is not committed, or not merged.")
forbid (principal, action == Action::"run", resource == Program::"git")
when {
  resource.subcommand == "?" ||
  (resource.dynamic && ["reset", "checkout", "switch", "branch", "stash"].contains(resource.subcommand)) ||
  (resource.subcommand == "reset" && resource.line like "* --h*") ||
  (resource.subcommand == "clean" && !resource.options.containsAny(["-n", "--dry-run"])) ||
  (resource.subcommand == "checkout" &&
    (resource.args.containsAny(["--", "."]) || resource.options.containsAny(["-f", "--force"]))) ||
  (resource.subcommand == "switch" && resource.options.containsAny(["-f", "--force", "--discard-changes"])) ||
  (resource.subcommand == "restore" &&
    (!resource.options.containsAny(["-S", "--staged"]) || resource.options.containsAny(["-W", "--worktree"]))) ||
  (resource.subcommand == "stash" && resource.args.containsAny(["drop", "clear"])) ||
  (resource.subcommand == "branch" && resource.options.containsAny(["-D", "-f", "--force"]))
};

@id("destructive.force-push")
@outcome("ask")
@reason("It can rewrite or delete history on the remote.")
forbid (principal, action == Action::"run", resource == Program::"git")
when { resource.subcommand == "push" }
when {
  resource.dynamic || resource.options.containsAny(["-f", "-d", "--delete", "--mirror", "--prune"]) ||
  resource.line like "* --for*" || resource.line like "* +*" || resource.line like "* :*"
};

@id("destructive.unreadable")
@reason("What it runs cannot be read beforehand. Write the commands out.")
forbid (principal, action == Action::"evaluate", resource)
unless { resource.kind == "interpreted" };

@id("destructive.script-delete")
@reason("The script deletes a whole tree. Delete the files that you mean, by name.")
forbid (principal, action == Action::"evaluate", resource == Code::"interpreted")
when {
  resource.text like "*rmtree*" || resource.text like "*remove_tree*" || resource.text like "*rm_r*" ||
  resource.text like "*rm -r*" || resource.text like "*rm -fr*" ||
  resource.text like "*rmSync(*recursive*" || resource.text like "*.rm(*recursive*"
};
