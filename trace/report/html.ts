// Markup that is safe by construction, and the page that holds it.
import { createHash } from 'node:crypto';
import { baseStyle } from './base-style.ts';

class Html {
  readonly #markup: string;

  constructor(markup: string) {
    this.#markup = markup;
  }

  toString(): string {
    return this.#markup;
  }
}

export type { Html };

/** `false`, `null` and `undefined` give nothing, so a part can be written as `condition && part`. */
export type HtmlContent = Html | string | number | false | null | undefined | readonly HtmlContent[];

function markupOf(content: HtmlContent): string {
  if (content instanceof Html) return content.toString();
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(markupOf).join('');
  return String(content).replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value that is not itself made by `html`. Attribute values must be quoted, and URLs checked. */
export function html(parts: TemplateStringsArray, ...values: HtmlContent[]): Html {
  return new Html(parts.map((part, index) => part + markupOf(values[index])).join(''));
}

/** `style` and `script` are the program's own text, and are not escaped. */
export type Page = { title: string; body: HtmlContent; style?: string; script?: string };

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** A whole document. It runs only its own style and script, so `style` attributes have no effect in it. */
export function page({ title, body, style = '', script }: Page): string {
  const css = baseStyle + style;
  const policy = [
    "default-src 'none'",
    // Browsers differ on whether 'self' covers the neighbours of a page that is opened from disk.
    "img-src 'self' file: data:",
    "media-src 'self' file:",
    `style-src ${hashOf(css)}`,
    `script-src ${script ? hashOf(script) : "'none'"}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Html(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(css)}</style>
</head>
<body>
${body}
${script && html`<script>${new Html(script)}</script>`}
</body>
</html>
`.toString();
}

/** Always a relative address, whatever a file is named. */
export const relativeAddress = (path: string): string =>
  `./${path.toWellFormed().split('/').map(encodeURIComponent).join('/')}`;

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

/** A row of labelled figures, each with an optional detail below it. */
export function facts(rows: [label: string, value: HtmlContent, detail?: HtmlContent][]): Html {
  const cells = rows.map(
    ([label, value, detail]) =>
      html`<div><dt>${label}</dt><dd>${value}${detail && html`<small>${detail}</small>`}</dd></div>`,
  );
  return html`<dl class="facts">${cells}</dl>`;
}
