import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';

export type Span = [start: number, end: number];

const NAME =
  'pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|private|secret|account)[_-]?key|authorization';
/** A value that names another, as `$TOKEN` and `<your key>` do, is no secret. */
const LITERAL = '(?![$<{[(%])';
const BARE = String.raw`[^\s"'\x60\\,;&|<>(){}[\]]`;

/** The name of a field or a header whose value is a secret, whatever that looks like. */
export const SECRET_NAME = new RegExp(`(?:${NAME}|cookie)$`, 'i');

/**
 * Secretlint knows vendors' keys, whole. These add what has no vendor, and keys that were cut short, as a tool's
 * output often is. The last group of each is the secret. It holds no space, quote or operator of a shell,
 * so masking it cannot hide or reshape a command.
 */
const SURE = [
  /\b([sr]k-(?=[\w-]{0,80}\d)[\w-]{20,})/dg,
  /\b([sr]k_(?:live|test)_\w{16,})/dg,
  /\b((?:gh[pousr]_|github_pat_|npm_|hf_)(?=\w*[A-Z\d])\w{30,})/dg,
  /\b((?:glpat-|xox[abeprs]-|pypi-Ag|AIza)[\w-]{20,})/dg,
  /\b((?:AKIA|ASIA)[A-Z\d]{16})\b/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}(?:\.[\w-]*)?)/dg,
  /:\/\/[\w.%+-]{0,100}:([\w.%+~!=-]{3,})@/dg,
  /\b(?:Bearer|Authorization: ?(?:Basic|token)) (?=[\w.+/=-]*[\d=])([\w.+/=-]{16,})/dgi,
  // Letters and digits, and neither a path nor a call: `token = readToken2()` is code.
  /(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)["']? ?[=:] ?["']?(?=[\w+/=-]{0,200}\d)(?=[\w+/=-]{0,200}[a-z])(\w[\w+/=-]{15,})(?![\w+/=(.-])/dgi,
];

/** These take some ordinary text too. */
const LIKELY = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:\s|\\+[nr])*((?:[\w+/=:,\s]|\\+[nr]|-(?!--)){1,20000})/dg,
  /\bauthorization["']?\s{0,3}[:=]\s{0,3}["']?(?:bearer|basic|token) ([\w.~+/=-]{6,})/dgi,
  /\b(?:set-)?cookie: ([\w.-]{1,80}=[^\r\n"'\\]+)/dgi,
  new RegExp(String.raw`://[^\s/:@"']{0,100}:${LITERAL}([^\s/"'\\]{1,200})@`, 'dg'),
  /[?&](?:key|sig|signature|x-amz-signature)=([\w.~%+/-]{8,})/dgi,
  // `password: "two words"`
  new RegExp(
    String.raw`(?:${NAME})["']?[ \t]{0,20}[:=] {0,3}(["'])${LITERAL}((?:(?!\1)[^\\\n]|\\.){4,500})\1`,
    'dgi',
  ),
  // `DB_PASSWORD=word`
  new RegExp(`(?:${NAME.toUpperCase()})=${LITERAL}(${BARE}{4,})`, 'dg'),
  // `token: a1b2c3` and `--token a1b2c3`. Without a digit, it is more likely code.
  new RegExp(
    String.raw`(?:(?:${NAME}) ?[:=] ?|--(?:\w{1,20}-)?(?:${NAME}) )${LITERAL}(?=${BARE}{0,40}\d)(${BARE}{6,500})(?!\(|${BARE})`,
    'dgi',
  ),
];

const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\r?\n[A-Za-z\d+/=]{16,20000}){1,500}/g;
/** A patch marks its added lines with `+`. */
const KEY_LINE = /\n\+?(\S+)/dg;

// These read files, obey comments in the text, or report more than the secret. The patterns above have their cases.
const UNFIT_RULES = /-(gcp|filter-comments|aws|basicauth|database-connection-string|privatekey)$/;

let reported: Span[] = [];
// Secretlint's own runner is asynchronous, and times every call. Its rules need only these two.
const context = {
  createTranslator: () => () => null,
  report: ({ range }: { range: Span }) => reported.push(range),
} as unknown as SecretLintRuleContext;
const vendors = rules
  .filter(({ meta }) => !UNFIT_RULES.test(meta.id))
  .map((rule) => rule.create(context, {}));

/** Where a text holds something that looks like a secret. Spans may overlap. */
export function secretShapesIn(text: string, isEager: boolean): Span[] {
  reported = [];
  for (const vendor of vendors) vendor.file?.({ content: text } as SecretLintSourceCode);
  const keyLines = [...text.matchAll(PRIVATE_KEY)].flatMap((key) => spansOf(KEY_LINE, key[0], key.index));
  const shapes = isEager ? [...SURE, ...LIKELY] : SURE;
  return [...reported, ...keyLines, ...shapes.flatMap((shape) => spansOf(shape, text, 0))];
}

function spansOf(shape: RegExp, text: string, offset: number): Span[] {
  return [...text.matchAll(shape)].map(({ indices }) => {
    const [start, end] = indices?.at(-1) ?? [0, 0];
    return [offset + start, offset + end];
  });
}
