// The input of the file editor, in the form of Anthropic's own tool.
import { z } from 'zod';

const text = z.string().max(500_000);

export const editSchema = z.object({
  command: z.enum(['view', 'create', 'str_replace', 'insert']),
  path: z.string().min(1).max(4096).describe('A file, or for view also a folder. ~/ is the home.'),
  view_range: z
    .array(z.int())
    .length(2)
    .optional()
    .describe('For view: the first and last line, from 1. -1 is the end.'),
  file_text: text.optional().describe('For create: the whole content.'),
  old_str: text.optional().describe('For str_replace: text that is in the file exactly once.'),
  new_str: text.optional().describe('For str_replace: what takes its place.'),
  insert_line: z.int().optional().describe('For insert: the line to insert after. 0 is the top.'),
  insert_text: text.optional().describe('For insert: the new lines.'),
});

export type Edit = z.infer<typeof editSchema>;
