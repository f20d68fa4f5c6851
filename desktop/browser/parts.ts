import type { Secrets } from '../guard/secrets.ts';
import type { Session } from '../session.ts';
import type { XConnection } from '../x/connection.ts';
import type { Windows } from '../x/windows.ts';
import type { Changes } from './changes.ts';
import type { Privacy } from './privacy.ts';

/** What the browser needs of its desktop. */
export type BrowserParts = {
  session: Session;
  x: XConnection;
  windows: Windows;
  secrets: Secrets;
  changes: Changes;
  privacy: Privacy;
  isPrivate(): boolean;
};
