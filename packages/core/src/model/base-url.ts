interface Correction {
  /** The base URL that was most likely meant. */
  base: string;
  advice: string;
  /** No server has such a path, so this needs no 404 to show it. */
  isCertain: boolean;
}

/** What to try where the URL of model requests is not found. */
export function correctionOf(url: string): Correction {
  const base = url.replace(/\/responses(\/compact)?(\?.*)?$/, '');
  const change = (how: string, to: string, isCertain: boolean): Correction => ({
    base: to,
    advice: `${how} the base URL in Codex's config: ${to}`,
    isCertain,
  });

  if (base.endsWith('/v1/v1')) return change('Remove the doubled /v1 from', dropLastPart(base), true);
  if (base.endsWith('/responses')) return change('Remove /responses from', dropLastPart(base), true);
  if (!base.endsWith('/v1')) return change('Try adding /v1 to', `${base}/v1`, false);
  return {
    base: dropLastPart(base),
    advice: 'Try the base URL without /v1, and check that the server offers the Responses API.',
    isCertain: false,
  };
}

function dropLastPart(url: string): string {
  return url.slice(0, url.lastIndexOf('/'));
}
