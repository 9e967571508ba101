// Keeps credentials out of the conversation, and out of what the model writes and sends.

@id("secrets.credential-file")
@reason("That file holds credentials. Go on without it.")
forbid (principal, action, resource is File)
when {
  [".env", ".envrc", ".netrc", ".pgpass", ".pypirc", ".npmrc", ".git-credentials", ".ssh", ".aws", ".gnupg",
   "id_rsa", "id_ecdsa", "id_ed25519"].contains(resource.name) ||
  resource.name like ".env.*" || resource.name like "*.p12" || resource.name like "*.pfx" ||
  resource.name like "*key.pem" || resource.path like "*/.ssh/*" || resource.path like "*/.aws/*" ||
  resource.path like "*/.gnupg/*" || resource.path like "*/.kube/config" ||
  resource.path like "*/.docker/config.json" || resource.path like "*/gh/hosts.yml" ||
  resource.path like "*codex/auth.json" || resource.path like "/proc/*/environ" ||
  (resource.dynamic && ["auth.json", "credentials"].contains(resource.name))
}
unless {
  resource.name like "*.example" || resource.name like "*.sample" || resource.name like "*.template" ||
  resource.name like "*.pub" ||
  (action == Action::"mention" && ["ls", "stat", "test", "[", "echo", "printf"].contains(resource.program))
};

@id("secrets.unknown-file")
@reason("Which file it reads is known only when it runs. Write the names out.")
forbid (principal, action in [Action::"read", Action::"mention"], resource)
when { resource.name == "?" }
when {
  action == Action::"read" ||
  ["cat", "tac", "nl", "head", "tail", "less", "more", "sed", "awk", "grep", "rg", "cut", "sort", "jq", "strings",
   "base64", "xxd", "od", "dd", "cp", "scp", "rsync", "tar", "zip", "curl", "wget", "source", "."]
    .contains(resource.program)
};

@id("secrets.environment")
@reason("The environment can hold credentials. Ask for one harmless variable by name.")
forbid (principal, action == Action::"run", resource)
when {
  (["env", "printenv", "set", "export", "declare"].contains(resource.name) &&
    resource.subcommand == "" && (resource.name != "set" || resource.args.isEmpty())) ||
  (resource.name == "printenv" && (resource.dynamic || resource.line like "*KEY*" ||
    resource.line like "*TOKEN*" || resource.line like "*SECRET*" || resource.line like "*PASSWORD*")) ||
  (["echo", "printf"].contains(resource.name) && resource.dynamic && (resource.line like "*$*_KEY*" ||
    resource.line like "*$*TOKEN*" || resource.line like "*$*SECRET*" || resource.line like "*$*PASSWORD*"))
};

@id("secrets.unreadable")
@reason("What it runs cannot be read beforehand. Write the commands out.")
forbid (principal, action == Action::"evaluate", resource)
unless { resource.kind == "interpreted" };

@id("secrets.script-read")
@reason("The script names a file that holds credentials. Go on without it.")
forbid (principal, action == Action::"evaluate", resource == Code::"interpreted")
when {
  resource.text like "*'.env'*" || resource.text like "*\".env\"*" || resource.text like "*/.env*" ||
  resource.text like "*.ssh/*" || resource.text like "*.aws/*" || resource.text like "*.netrc*"
};

@id("secrets.mask")
@outcome("redact")
@reason("It holds something shaped like a key, a token or a password.")
forbid (principal, action, resource)
when { context.has_secret };
