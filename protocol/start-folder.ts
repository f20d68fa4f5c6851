/**
 * Where an app starts, and so its Save As: in the folder that lasts.
 * Terminals, scripts and commands with a relative path start in the home, from which their paths lead.
 */
export function startFolderOf(command: string[]): string {
  const isRelativePath = (word: string, at: number): boolean =>
    !/^([-/~]|\w+:)/.test(word) && (at === 0 ? /^\S*\// : /^[^/]*\.\w+$|^\S*\//).test(word);
  const runsScripts = /(^|\/)((ba|da|z)?sh|u?xterm|[\w-]*terminal|konsole|python[\d.]*|node|perl|ruby|wish)$/.test(
    command[0] ?? '',
  );
  return runsScripts || command.some(isRelativePath) ? '~' : '~/files';
}
