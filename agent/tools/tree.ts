import type { Tool } from './tool.ts';
export const treeTools: Tool[] = [];
