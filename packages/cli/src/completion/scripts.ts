// Each script asks `blackbox complete` on every Tab, so it never goes out of date. That prints a candidate a line,
// with a tab before its description; where it prints nothing, the shell completes file names.

export const SCRIPTS = {
  bash: `_blackbox() {
  local line
  COMPREPLY=()
  while IFS=$'\\t' read -r line _; do COMPREPLY+=("$line"); done < <(blackbox complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _blackbox blackbox codex-blackbox`,

  zsh: `_blackbox() {
  local -a found
  found=(\${(f)"$(blackbox complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=(\${found//$'\\t'/:})
  if (( $#found )); then _describe blackbox found; else _files; fi
}
compdef _blackbox blackbox codex-blackbox`,

  fish: `function __blackbox
  set -l current (commandline -ct)
  set -l found (blackbox complete -- (commandline -opc)[2..] "$current" 2>/dev/null)
  if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path "$current"; end
end
complete -c blackbox -c codex-blackbox -f -k -a '(__blackbox)'`,
};
