import { fileURLToPath } from 'node:url';
import express, { type RequestHandler, Router } from 'express';

const FOLDER = fileURLToPath(new URL('./web', import.meta.url));

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** For every answer, since a browser can be pointed at any of them. */
export const protectBrowsers: RequestHandler = (_request, response, next) => {
  response.set({
    'content-security-policy': POLICY,
    'x-content-type-options': 'nosniff',
    'referrer-policy': 'no-referrer',
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    'cache-control': 'no-store',
  });
  next();
};

/** The dashboard's files. They hold no records, so they need no token. */
export function pageRoutes(): Router {
  return Router()
    .get(['/', '/sessions/:id', '/overview'], (_request, response) =>
      response.sendFile('index.html', { root: FOLDER }),
    )
    .get('/:file', express.static(FOLDER, { index: false, redirect: false }));
}
