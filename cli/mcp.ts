import type { DesktopChoice } from './desktop.ts';

export async function mcpCommand(_flags: DesktopChoice): Promise<void> {}
