import './styles/tokens.css';
import './styles/base.css';
import './styles/parts.css';
import { render } from 'preact';
import { signInFromAddress } from './api/access.ts';
import { followEvents } from './api/events.ts';
import { App } from './shell/app.tsx';

// A sign-in URL that is pasted into an open tab changes only the fragment, and loads nothing.
addEventListener('hashchange', signInFromAddress);
await signInFromAddress();
followEvents();
render(<App />, document.body);
