import { type AnyNode, type CallExpression, parse } from 'acorn';
import { simple } from 'acorn-walk';

/** A call of `tools.NAME(…)` in a code mode script. */
interface InnerCall {
  tool: string;
  /** The argument, as far as it is written out. A computed part is `undefined`. */
  input: unknown;
  source: string;
}

const LARGEST_PARSED_SCRIPT = 256 * 1024;
// The parser compares each declared name with all before it: 25,000 of them take seconds.
const MOST_SCRIPT_TOKENS = 10_000;

/** The tool calls that stand in a script, each once, however often it may run. None for a script that is no JavaScript. */
export function innerCalls(script: string): InnerCall[] {
  if (script.length > LARGEST_PARSED_SCRIPT) return [];
  const calls: InnerCall[] = [];
  let tokens = 0;

  try {
    const program = parse(script, {
      ecmaVersion: 'latest',
      sourceType: 'module',
      allowReturnOutsideFunction: true,
      onToken() {
        tokens += 1;
        if (tokens > MOST_SCRIPT_TOKENS) throw new RangeError('Too many tokens');
      },
    });
    simple(program, {
      CallExpression(node) {
        const tool = toolCalledBy(node);
        const source = script.slice(node.start, node.end);
        if (tool !== null) calls.push({ tool, input: literalValue(node.arguments[0]), source });
      },
    });
  } catch {
    return [];
  }
  return calls;
}

function toolCalledBy({ callee }: CallExpression): string | null {
  if (callee.type !== 'MemberExpression') return null;
  if (callee.object.type !== 'Identifier' || callee.object.name !== 'tools') return null;
  return keyOf(callee.property, callee.computed);
}

function keyOf(node: AnyNode, computed: boolean): string | null {
  if (node.type === 'Identifier' && !computed) return node.name;
  return node.type === 'Literal' ? String(node.value) : null;
}

function literalValue(node: AnyNode | undefined): unknown {
  if (node?.type === 'Literal') return node.value;
  if (node?.type === 'TemplateLiteral') return node.quasis.map((part) => part.value.cooked).join('…');
  if (node?.type !== 'ObjectExpression') return undefined;

  const properties = node.properties.filter((property) => property.type === 'Property');
  return Object.fromEntries(
    properties.map(({ key, computed, value }) => [keyOf(key, computed), literalValue(value)]),
  );
}
