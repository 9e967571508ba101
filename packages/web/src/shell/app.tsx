import './shell.css';
import { codeRefused, token } from '../api/access.ts';
import { connection } from '../api/events.ts';
import { Now } from '../now/now.tsx';
import { Overview } from '../overview/overview.tsx';
import { Icon } from '../parts/icon.tsx';
import { Notice } from '../parts/notice.tsx';
import { Session } from '../session/session.tsx';
import { Link, path, useTitle } from './address.tsx';
import { switchTheme, theme } from './theme.ts';

const TABS = [
  { href: '/', label: 'Now' },
  { href: '/overview', label: 'Overview' },
];

export function App() {
  const signedIn = token.value !== null;
  return (
    <>
      <header class="top">
        <Link href="/" class="brand">
          <img src="/icon.svg" alt="" width="22" height="22" />
          <span>Blackbox</span>
        </Link>
        {signedIn && <Tabs />}
        <span class="spacer" />
        {signedIn && <Connection />}
        <ThemeButton />
      </header>
      {signedIn && connection.value === 'cut' && (
        <p class="cut-off" role="alert">
          Cut off from the recorder, so this page stands still. It reconnects by itself after{' '}
          <code>blackbox up</code>.
        </p>
      )}
      <main tabIndex={-1}>{signedIn ? <View /> : <SignedOut />}</main>
    </>
  );
}

function View() {
  const [, sessionId] = /^\/sessions\/([^/]+)$/.exec(path.value) ?? [];
  if (sessionId) return <Session key={sessionId} id={sessionId} />;
  if (path.value === '/') return <Now />;
  if (path.value === '/overview') return <Overview />;
  return <Notice title="Nothing is at this address" />;
}

function Tabs() {
  return (
    <nav aria-label="Views">
      {TABS.map(({ href, label }) => (
        <Link key={href} href={href} aria-current={path.value === href ? 'page' : undefined}>
          {label}
        </Link>
      ))}
    </nav>
  );
}

function Connection() {
  const words = { connecting: 'Connecting', open: 'Live', cut: 'Reconnecting' };
  return (
    <span class={`connection ${connection.value}`} role="status">
      {words[connection.value]}
    </span>
  );
}

function ThemeButton() {
  const other = theme.value === 'dark' ? 'light' : 'dark';
  const label = `Use the ${other} theme`;
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={switchTheme}>
      <Icon name={other} />
    </button>
  );
}

function SignedOut() {
  useTitle('Signed out');
  return (
    <Notice title="You are signed out" command="blackbox open">
      {codeRefused.value && 'That sign-in link has been used, or is too old. '}
      Only their owner can read these records. To sign in, run this in a terminal on this machine.
    </Notice>
  );
}
