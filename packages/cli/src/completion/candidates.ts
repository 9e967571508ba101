import type { Argument, Command, Option } from 'commander';

export type Candidate = [word: string, description: string];

/** What may stand at the cursor, read from the commands' own definitions. The last word is the one being typed. */
export function candidatesFor(program: Command, words: string[], sessions: () => Candidate[]): Candidate[] {
  const typing = words.at(-1) ?? '';
  let command = program;
  let awaiting: Option | undefined;
  let argumentCount = 0;

  for (const word of words.slice(0, -1)) {
    const subcommand = command.commands.find((candidate) => candidate.name() === word);
    if (awaiting) awaiting = undefined;
    else if (word.startsWith('-'))
      awaiting = command.options.find(({ long, required }) => long === word && required);
    else if (subcommand) command = subcommand;
    else argumentCount += 1;
  }

  // From `codex` on, the words are Codex's.
  if (command.name() === 'run' && argumentCount > 0) return [];
  const help = command.createHelp();
  const all = (): Candidate[] => {
    if (awaiting) return choicesOf(awaiting);
    if (typing.startsWith('-'))
      return help.visibleOptions(command).map(({ long = '', description }) => [long, description]);

    const argument = command.registeredArguments[argumentCount];
    if (argument?.name() === 'session') return [['last', "this project's latest"], ...sessions()];
    if (argument?.name() === 'codex') return [['codex', 'the Codex CLI']];
    if (argument) return choicesOf(argument);
    return help
      .visibleCommands(command)
      .map((subcommand) => [subcommand.name(), help.subcommandDescription(subcommand)]);
  };
  return all().filter(([word]) => word.startsWith(typing));
}

function choicesOf({ argChoices, parseArg }: Option | Argument): Candidate[] {
  const choices = argChoices ?? (parseArg as { choices?: readonly string[] } | undefined)?.choices ?? [];
  return choices.map((choice) => [choice, '']);
}
