const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const JSON_ESCAPE = /\\(u[0-9a-fA-F]{4}|[\\nrt])/g;
const SHORTEST_PHRASE = 3;

interface Echo {
  start: number;
  end: number;
}

/**
 * Where a message repeats the conversation: each run of three words that stands in both, each unusual word,
 * and each text of the conversation that is shorter than that. In a run, case and punctuation do not count,
 * since servers reformat what they quote. `conversation` is JSON as it was sent. Echoes do not overlap.
 */
export function echoesIn(message: string, conversation: string): Echo[] {
  // A server may quote the text, or the JSON that held it.
  const said = `${plainWords(unescaped(conversation))}\n${plainWords(conversation)}`;
  const words = [...message.matchAll(WORD)].map(({ index, 0: word }) => ({
    start: index,
    end: index + word.length,
  }));
  const echoes: Echo[] = [];

  function isEcho(text: string, wordCount: number): boolean {
    if (wordCount === SHORTEST_PHRASE) return said.includes(plainWords(text));
    return conversation.includes(isUnusual(text) ? text : `"text":"${text}"`);
  }

  for (const [first, { start }] of words.entries()) {
    for (const [others, { end }] of words.slice(first, first + SHORTEST_PHRASE).entries()) {
      const text = message.slice(start, end);
      if (!isEcho(text, others + 1)) continue;

      const last = echoes.at(-1);
      if (last && start <= last.end + 1) last.end = Math.max(last.end, end);
      else echoes.push({ start, end });
    }
  }
  return echoes;
}

/** Anything but a word of an ordinary sentence or a parameter's name. Text in a script without spaces is too. */
function isUnusual(text: string): boolean {
  return /^\S{6,}$|^\P{ASCII}{2,}$/u.test(text) && !/^[A-Z]?[a-z_']{1,24}$/.test(text);
}

function plainWords(text: string): string {
  return text.toLowerCase().match(WORD)?.join(' ') ?? '';
}

function unescaped(json: string): string {
  return json.replace(JSON_ESCAPE, (_escape, code: string) =>
    code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : ' ',
  );
}
