// Who is who in the image. The Dockerfile creates these users and folders.
import { readdirSync, readFileSync, statSync } from 'node:fs';

export const projectMount = '/host/project';
export const filesMount = '/files';

/** Whether anyone has mounted that folder, or built files into it. */
export function hasGivenFiles(): boolean {
  return readFileSync('/proc/self/mountinfo', 'utf8').includes(` ${filesMount} `) || readdirSync(filesMount).length > 0;
}

/** The apps' own user and group. The project mount's parent is closed to this group. */
export const appsId = 1500;
const controllerId = 1501;

export type User = { uid: number; gid: number; groups: number[] };

/** Apps run as the owner of their mount, so that their files are that person's from the start; but never as root. */
export function appsUser(): User {
  const { uid, gid } = statSync(filesMount);
  if (uid === 0) return { uid: appsId, gid: appsId, groups: [appsId] };
  return { uid, gid: gid === 0 ? appsId : gid, groups: [appsId] };
}

export function controllerUser(apps: User): User {
  const id = apps.uid === controllerId || apps.gid === controllerId ? controllerId + 1 : controllerId;
  // The project's group lets the controller read a folder that is closed to others.
  const { gid } = statSync(projectMount);
  return { uid: id, gid: id, groups: gid === 0 || gid === appsId ? [] : [gid] };
}

/** Each Python of the code route has a user to itself. The apps' group shuts it out of the project and the desktop's folder. */
export function userApart(taken: number[]): Omit<User, 'groups'> {
  let uid = controllerId + 2;
  while (taken.includes(uid) || uid === appsUser().uid) uid++;
  return { uid, gid: appsId };
}

/** Root cannot when the container's capabilities were dropped, or when its user namespace holds no other user. */
export function canChangeUsers(): boolean {
  try {
    process.setgroups?.([]);
    process.seteuid?.(controllerId);
    process.seteuid?.(0);
    return true;
  } catch {
    return false;
  }
}

/** Gives up root for good. */
export function become({ uid, gid, groups }: User): void {
  process.setgroups?.(groups);
  process.setgid?.(gid);
  process.setuid?.(uid);
}
