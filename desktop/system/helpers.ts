// The controller's helper processes, and its step down from root.
import { usageError } from '../../base/errors.ts';
import type { FileAccess } from '../../base/files.ts';
import { inImage } from '../../base/package.ts';
import type { Isolation } from '../../protocol/programs.ts';
import { readSecretFilesEarly } from '../../protocol/secrets.ts';
import { Helper } from './channel.ts';
import type { KeeperApi } from './keeper-main.ts';
import { endDesktopsOf, removeAbandonedFolders } from './leftovers.ts';
import type { RootApi } from './root-main.ts';
import { appsUser, become, canChangeUsers, controllerUser, projectMount } from './users.ts';

let keeper: Helper<KeeperApi> | undefined;
let root: Helper<RootApi> | undefined;

/** In the image as root: starts the helpers that need root, then becomes the controller's user for good. */
export function leaveRoot(): void {
  if (!inImage || root) return;
  removeAbandonedFolders();
  if (process.getuid?.() !== 0) return;
  const apps = appsUser();
  const controller = controllerUser(apps);
  if (!canChangeUsers()) {
    throw usageError(
      'The container runs as root but may not change users. Keep its default capabilities, or add --user.',
    );
  }
  root = new Helper('desktop/system/root-main');
  keeper = new Helper('desktop/system/keeper-main', [JSON.stringify(apps)]);
  readSecretFilesEarly();
  // Node would read this file at its first connection, when only root may be able to.
  if (process.env.NODE_EXTRA_CA_CERTS) process.getBuiltinModule('node:tls').getCACertificates('extra');
  become(controller);
}

export function isolation(): Isolation {
  if (root) return 'separate-users';
  return inImage ? 'one-user' : 'native';
}

export function rootHelper(): Helper<RootApi> | undefined {
  return root;
}

/** The process that runs this controller's desktops, as the apps' user. */
export async function getKeeper(home?: string): Promise<Helper<KeeperApi>> {
  leaveRoot();
  if (root) await root.call('ready', home);
  if (!keeper || (!keeper.alive && !root)) keeper = new Helper('desktop/system/keeper-main', [], endDesktopsOf);
  return keeper;
}

/** Waits until every desktop is gone and the mounts are back with their owners. */
export async function endHelpers(): Promise<void> {
  await keeper?.end();
  await root?.end();
}

/** In the image, the root helper reaches the project's mount, as that folder's owner. */
export const asProjectOwner: FileAccess = (name, path, args) =>
  `${path}/`.startsWith(`${projectMount}/`) ? root?.call('asOwner', name, path, args) : undefined;
