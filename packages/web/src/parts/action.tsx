import { messageOf } from '@blackbox/core/model/errors';
import { useEffect, useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';

interface ActionProps {
  icon: IconName;
  label: string;
  /** Replaces the label for a moment after success. */
  done?: string;
  act(): Promise<void>;
}

const SHOWN_MS = 2500;

/** A button that says how its work went. */
export function Action({ icon, label, done = label, act }: ActionProps) {
  const [result, setResult] = useState<{ error?: string } | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setResult(null), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [result]);

  async function run(): Promise<void> {
    try {
      await act();
      setResult({});
    } catch (error) {
      setResult({ error: messageOf(error) });
    }
  }

  function look(): [IconName, string] {
    if (!result) return [icon, label];
    return result.error ? ['stop', 'Failed'] : ['done', done];
  }

  const [shownIcon, words] = look();
  return (
    <button type="button" title={result?.error} aria-live="polite" onClick={run}>
      <Icon name={shownIcon} />
      {words}
    </button>
  );
}

export function Copy({ text, label = 'Copy' }: { text: string; label?: string }) {
  return <Action icon="copy" label={label} done="Copied" act={() => navigator.clipboard.writeText(text)} />;
}

export function Command({ text }: { text: string }) {
  return (
    <div class="command">
      <code>{text}</code>
      <Copy text={text} />
    </div>
  );
}
