// One question to a model. Run as a program, it asks each target in its argument and prints the answers.
import sharp from 'sharp';
import type { AdapterName } from '../../agent/models.ts';
import { systemPrompt } from '../../agent/prompt.ts';
import type { Conversation } from '../../agent/provider.ts';
import { openConversation } from '../../agent/providers/index.ts';

export type Target = { adapter: AdapterName; model: string; apiKey: string; baseUrl: string };

const pictureSize = { width: 1000, height: 500 };
const png = await sharp({ create: { ...pictureSize, channels: 3, background: 'red' } })
  .png()
  .toBuffer();

export async function withTask({ adapter, ...target }: Target): Promise<Conversation> {
  const settings = { system: systemPrompt, tools: [], pictureSize, computer: true, store: true };
  const conversation = await openConversation(adapter, { ...target, ...settings, coordinates: 'pixels' });
  conversation.say('Do the task.', { ...pictureSize, png });
  return conversation;
}

if (process.argv[1] === import.meta.filename) {
  const { Notifier } = await import('../../cli/notify.ts');
  const [targets = '', webhook] = process.argv.slice(2);
  // First, as no SDK has then loaded Node's fetch.
  new Notifier(webhook, 'desk').asked({ kind: 'help', reason: 'Come.', actions: [] });
  for (const target of JSON.parse(targets) as Target[])
    console.log((await (await withTask(target)).send(new AbortController().signal)).text);
  const { Agent, getGlobalDispatcher } = await import('undici');
  const { constructor: kind } = getGlobalDispatcher();
  console.log(kind.name === 'Agent' && kind !== Agent ? "fetch is still Node's own" : 'fetch was changed');
}
