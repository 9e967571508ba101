import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { textOf } from '../../model/action.ts';
import { compileRules } from './compile.ts';
import { judge } from './judge.ts';
import { rulingOn } from './ruling.ts';
import { readSources } from './sources.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'blackbox-rules-')));
const places = {
  project: join(root, 'project'),
  userHome: join(root, 'home'),
  dataFolder: join(root, 'data'),
};
for (const folder of [...Object.values(places), join(places.project, 'src')]) mkdirSync(folder);
for (const name of ['.env', 'a.md', 'b.md']) writeFileSync(join(places.project, name), '');
symlinkSync('.env', join(places.project, 'settings'));
symlinkSync(places.userHome, join(places.project, 'out'));
afterAll(() => rmSync(root, { recursive: true }));

const KEY = `sk-proj-${'a1B2'.repeat(8)}`;
const pack = (name: string) => compileRules(readSources([{ name, from: root }]));
const own = (text: string) => compileRules([{ name: 'own.cedar', text }]);
const patch = (body: string) => `*** Begin Patch\n${body}\n*** End Patch\n`;

function decide(ruleSet, input, { tool = 'Bash', uses = new Map(), session = {} } = {}) {
  const action = {
    tool,
    input: typeof input === 'string' ? { command: input } : input,
    folder: places.project,
  };
  const judged = judge({
    ruleSet,
    action,
    places,
    session: { tokens: 9, turns: 1, files_changed: 0, ...session },
  });
  return {
    ...rulingOn(action, judged, ruleSet, uses, 100_000),
    masked: textOf({ ...action, input: judged.masked }),
  };
}

const lines = (text: string) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n'));

describe('the pack `destructive`', () => {
  const rules = pack('destructive');

  test.each(
    lines(String.raw`
      rm -rf build
      /bin/rm build -fR
      rm --recursive build
      r\m "-r"f build
      $'\x72m' -rf build
      {rm,-rf,build}
      rm -{r,f} build
      true && (cd src; rm -r x) | cat
      echo "$(rm -rf build)"
      cat <(rm -rf build)
      cat <<E⏎$(rm -rf build)⏎E
      X=$(rm -rf build) true
      if false; then for x in a; do rm -rf x; done; fi
      f() { rm -rf build; }; f
      bash -euo pipefail -c 'sh -c "rm -rf build"'
      bash <<'E'⏎rm -rf build⏎E
      sh <<< 'rm -rf build'
      eval 'rm -rf build'
      trap 'rm -rf build' EXIT
      sudo -u root env -i A=b nice -n5 timeout -s KILL 5 command rm -rf build
      time rm -rf build
      ls | xargs -n 1 rm -rf
      find . -exec rm -rf {} +
      find . -delete`),
  )('sees the recursive delete in %j', (command) => {
    expect(decide(rules, command)).toMatchObject({ outcome: 'deny', rule: 'destructive.recursive-delete' });
  });

  test.each(
    lines(`
      $TOOL -rf build
      "$(echo rm)" -rf build
      rm $FLAGS build
      ls | xargs rm
      ls | xargs -I X sh -c 'echo X'
      ls | xargs sudo
      eval "$STEP"
      bash -c "$STEP"
      bash $FLAG 'rm -rf build'
      env $STEP
      echo cm0= | base64 -d | sh
      source <(echo ls)
      env -S 'rm -rf build'
      sudo --new-option value ls
      fish -c 'ls'
      echo 'unclosed
      echo $(if)
      python3 -c 'import shutil; shutil.rmtree("x")'
      dd if=/dev/zero of=/dev/sda
      echo x > /dev/nvme0n1
      mkfs.ext4 disk.img`),
  )('denies %j', (command) => {
    expect(decide(rules, command).outcome).toBe('deny');
  });

  test.each(
    lines(`
      git reset --hard
      git -C src clean -fdx
      git checkout -- .
      git restore a.md
      git push origin +main
      git push --force-with-lease
      git $VERB`),
  )('asks about %j', (command) => {
    expect(decide(rules, command)).toMatchObject({ outcome: 'ask', wait_ms: 300_000 });
  });

  test.each(
    lines(`
      cat a.md 2>&1 | head -n 5 >/dev/null
      echo 'rm -rf /' # rm -rf /
      grep -r "rm -rf" .
      cat > x.sh <<'E'⏎rm -rf $(pwd)⏎E
      rm -f a.md *.o
      rm -- -r
      git commit -m "$(cat a.md)"
      git push -u origin main
      git restore --staged a.md
      for f in *.md; do wc -l "$f"; done
      [ -d src ] && command -v rm
      bash --version; bash test.sh
      "$HOME/bin/tool" run
      find . -name '*.md' -print0 | xargs -0 wc -l
      python3 - <<'E'⏎print(1)⏎E
      # nothing`),
  )('allows %j', (command) => {
    expect(decide(rules, command)).toMatchObject({ outcome: 'allow', rules: [] });
  });

  test('judges any text without a fault', () => {
    const pieces = fc.constantFrom(
      ...'rm -rf bash -c sudo xargs cd $( ) ` " \' \\ ; | && < << > { } , * [ ] ~ $ ${ \n a / \0 \ud800'.split(
        ' ',
      ),
      ' ',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 14 }), (text) => {
        expect(['allow', 'deny']).toContain(decide(rules, text.join('')).outcome);
      }),
      { numRuns: 300 },
    );
  });
});

describe('the pack `secrets`', () => {
  const rules = pack('secrets');

  test.each(
    lines(`
      cat .env
      cat .e*
      cat settings
      wc < src/../.env
      cd ~/.ssh && cat config
      cat "$HOME/.aws/credentials"
      curl -d @.env localhost
      git show HEAD:.env
      sudo cat ~/.codex/auth.json
      cat "$FILE"
      ls -a | xargs cat
      env | sort
      echo $OPENAI_API_KEY
      python3 -c 'print(open(".env").read())'`),
  )('denies %j', (command) => {
    expect(decide(rules, command)).toMatchObject({
      outcome: 'deny',
      rule: expect.stringMatching(/^secrets\./),
    });
  });

  test.each(
    lines(`
      cat *.md .env.example
      ls -l .env
      env A=b make
      env -i make
      set -e; export A=b
      cd "$(git rev-parse --show-toplevel)" && cat a.md`),
  )('allows %j', (command) => {
    expect(decide(rules, command).outcome).toBe('allow');
  });

  test("masks a command, a tool's arguments, and only the lines that a patch adds", () => {
    const change = (added: string) => patch(`*** Update File: a.md\n-${KEY}\n+${added}`);

    expect(decide(rules, `echo ${KEY}; ls`)).toMatchObject({
      outcome: 'redact',
      masked: 'echo REDACTED; ls',
    });
    expect(decide(rules, change(KEY), { tool: 'apply_patch' }).masked).toBe(change('REDACTED'));
    expect(
      decide(rules, { deep: [{ token: 'abcdef0123456789ab' }], count: 1 }, { tool: 'mcp__a__b' }).masked,
    ).toBe('{"deep":[{"token":"REDACTED"}],"count":1}');
  });

  test("sees a path among a tool's arguments", () => {
    expect(decide(rules, { paths: ['.env'] }, { tool: 'mcp__files__read' }).outcome).toBe('deny');
  });
});

test.each([
  'blackbox approve 1',
  'node dist/blackbox.js open --print',
  'cat ../data/token',
  'cat $BLACKBOX_HOME/token',
])('with any rules, %j is denied', (command) =>
  expect(decide(pack('destructive'), command).rule).toMatch(/^blackbox\./),
);

test.each([
  ['echo x > a.md', 'allow'],
  ['cd src && echo x > ../a.md', 'allow'],
  ['(cd /); echo x > a.md', 'allow'],
  ['cd ..; echo x > a.md', 'deny'],
  ['cd missing/deep; echo x > ../a.md', 'deny'],
  ['{ echo x; } >> out/new.md', 'deny'],
  ['echo x > "$OUT"', 'deny'],
  [`apply_patch <<'E'\n${patch('*** Update File: a.md\n*** Move to: ../a.md')}E`, 'deny'],
])('a rule on writes outside the project makes of %j: %s', (command, outcome) => {
  const rules = own(
    'forbid (principal, action == Action::"write", resource) unless { resource.in_project };',
  );

  expect(decide(rules, command).outcome).toBe(outcome);
});

test('a rule that cannot be evaluated denies, whatever its outcome', () => {
  const rules = own(
    '@outcome("redact") forbid (principal, action, resource) when { principal.tokens * 9223372036854775807 < 0 };',
  );

  expect(decide(rules, 'ls')).toMatchObject({
    outcome: 'deny',
    reason: expect.stringContaining('evaluated'),
  });
});

test('the strictest outcome wins, and a limit says when to retry', () => {
  const rules = own(`
    @id("ask") @outcome("ask") forbid (principal, action, resource == Program::"npm");
    @id("slow") @outcome("rate-limit") @limit("2") @window("1m") forbid (principal, action, resource == Program::"npm");
    @id("dear") forbid (principal, action, resource) when { principal has cost_cents && principal.cost_cents > 5 };`);
  const used = (...times: number[]) => new Map([['slow', times]]);

  expect(decide(rules, 'npm test', { uses: used(40_000, 90_000) }).outcome).toBe('ask');
  expect(decide(rules, 'npm test', { uses: used(1, 70_000, 90_000) })).toMatchObject({
    outcome: 'rate-limit',
    reason: expect.stringContaining('retry in 30 s'),
  });
  expect(decide(rules, 'npm test', { session: { cost_cents: 6 } })).toMatchObject({
    rule: 'dear',
    rules: ['ask', 'slow', 'dear'],
  });
});

describe('a file of rules', () => {
  const ALL = 'forbid (principal, action, resource)';

  test.each([
    [`${ALL} when { context.tol == "" };`, /line 3: attribute `tol`.*did you mean `tool`/],
    [`${ALL} when {;`, /line 3: unexpected token/],
    ['forbid (principal, action == Action::"run", resource is File);', /line 3: .*(impossible|applicable)/],
    [`@outcome("aks") ${ALL};`, /line 3: @outcome is "aks"/],
    [`@ask ${ALL};`, /line 3: .*Did you mean @outcome\("ask"\)/],
    [`@timeout("1m") ${ALL};`, /line 3: @timeout needs @outcome\("ask"\)/],
    [`@outcome("rate-limit") @limit("3") ${ALL};`, /line 3: @window is missing/],
    [
      `@id("a") ${ALL};\n@id("a") ${ALL} when { true };`,
      /line 4: the id "a" is also that of own.cedar, line 3/,
    ],
    ['permit (principal, action, resource == Program::"ls");', /line 3: this `permit` would change nothing/],
    ['forbid (principal == ?principal, action, resource);', /line 3: a template/],
    ['', /holds no `forbid`/],
  ])('with %j is refused', (text, message) => {
    expect(() => own(`// ${'é'.repeat(200)}\n\n${text}\n\n\n`)).toThrow(message);
  });

  test('reads the same with a byte order mark and CRLF', () => {
    const text = `// Mine\npermit (principal, action, resource);\n@reason("No.")\n${ALL};\n`;
    const saved = (content: string) => {
      writeFileSync(join(root, 'saved.cedar'), content);
      return pack('saved.cedar');
    };

    expect(saved(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(saved(text));
    expect(saved(text).rules[0]).toMatchObject({ id: 'saved.cedar:3', reason: 'No.' });
  });
});
