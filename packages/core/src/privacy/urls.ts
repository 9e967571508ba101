const URL_IN_TEXT = /\b[a-z][a-z0-9+.-]{0,15}:\/\/[^\s"'<>]+/gi;

/** Every URL in the text loses its userinfo, its query values and its fragment. */
export function withoutUrlSecrets(text: string): string {
  return text.replace(URL_IN_TEXT, (url) =>
    url
      .replace(/\/\/[^/]*@/, '//')
      .replace(/#.*/, '')
      .replace(/\?.*/, namesInQuery),
  );
}

/** A part with no `=` is a value with no name. */
function namesInQuery(query: string): string {
  const parts = query.slice(1).split('&');
  return `?${parts.map((part) => part.slice(0, part.indexOf('=') + 1)).join('&')}`;
}
