import { speltOut } from '../base/text.ts';

/** Text from a model, a screen or a file, with nothing left in it that a terminal would obey. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replaceAll(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, speltOut);
}

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** An error of several lines. All but the first are indented, so that none can pass for a line of its own. */
export function tellLines(text: string): void {
  for (const [at, line] of text.split('\n').entries()) tell(at === 0 ? line : `  ${line}`);
}

/** Progress, on stderr. It stays on one line, so that a model's words cannot pass for a line of ours. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text.replaceAll(/\s*\n\s*/g, ' '))}\n`);
}
