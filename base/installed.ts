import { accessSync, constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';

export function isInstalled(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(resolve(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

export const hasChromium = (): boolean => isInstalled('chromium');
