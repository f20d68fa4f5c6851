// Each desktop has a folder of its own, so a path within its home is the same on the next one only if it starts with `~`.

export const desktopFolder = /\/tmp\/deskhand-\d+-\w+/;
const desktopHome = new RegExp(`${desktopFolder.source}/home(?![\\w-])`, 'g');

export const withTilde = (text: string): string => text.replaceAll(desktopHome, '~');

/** Whether it has the folder's name in it, and not as a part of the home's path. */
export const namesDesktop = (text: string): boolean => /\bdeskhand-\d+-\w{6}\b/.test(withTilde(text));
