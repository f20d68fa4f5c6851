// What a reply is about to type. Its words may quote a password before any field has shown it to be one.
import { parseTemplate } from '../base/template.ts';
import { secretNamePattern } from '../protocol/secrets.ts';
import { textOf } from '../protocol/typed.ts';
import type { Call } from './provider.ts';
import type { Tool } from './tools/tool.ts';

/** A longer line is prose. */
const mostCharacters = 128;
const mostTexts = 200;

export function expectedTyping(calls: Call[], tools: Tool[]): string[] {
  const texts = calls
    .flatMap(({ steps }) => steps)
    .flatMap((step) => {
      if (step.kind === 'tool') return tools.find(({ spec }) => spec.name === step.name)?.mayType?.(step.input) ?? [];
      if (step.kind === 'invalid') return [];
      const { action } = step;
      return action.type === 'key_up' ? [] : [textOf(action) ?? '\n'];
    });
  // Single keys in a row are one text.
  const joined = texts.map((text) => (text.length > 1 ? `\n${text}\n` : text)).join('');
  const lines = parseTemplate(joined, (name) => secretNamePattern.test(name))
    .flatMap((piece) => (typeof piece === 'string' ? piece.split(/[\t\r\n]/) : []))
    .filter(({ length }) => length > 0 && length <= mostCharacters);
  return [...new Set(lines)].slice(0, mostTexts);
}
