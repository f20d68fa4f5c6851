// The values of the calls whose callers do not wait. They stay on the disk until the call ends, so that a kill loses none.
import { join } from 'node:path';
import { z } from 'zod';
import { factsOf, listFolder, readInput, removeOutput, writeOutput } from '../../base/files.ts';
import { parseJson } from '../../base/json.ts';
import { isCallId, type Order } from './record.ts';

/** Every later release must read it. */
const spooledSchema = z.object({
  id: z.string().refine(isCallId),
  flow: z.string(),
  key: z.string().optional(),
  vars: z.record(z.string(), z.string()),
  acceptedAt: z.number(),
});

export class Spool {
  readonly #folder: string;

  constructor(records: string) {
    this.#folder = join(records, 'waiting');
  }

  async add(order: Order): Promise<void> {
    if (await this.has(order.id)) return;
    const acceptedAt = performance.timeOrigin + performance.now();
    await writeOutput(this.#pathOf(order.id), JSON.stringify({ ...order, acceptedAt }), { durable: true });
  }

  async has(id: string): Promise<boolean> {
    return (await factsOf(this.#pathOf(id))) !== undefined;
  }

  async remove(id: string): Promise<void> {
    if (await this.has(id)) await removeOutput(this.#pathOf(id), this.#folder);
  }

  /** Oldest first, apart from those that are `known`. */
  async list(known: (id: string) => boolean): Promise<Order[]> {
    const found: z.infer<typeof spooledSchema>[] = [];
    for (const name of (await factsOf(this.#folder)) ? await listFolder(this.#folder) : []) {
      const id = name.replace(/\.json$/, '');
      if (!isCallId(id) || known(id)) continue;
      // Another server may have just ended it.
      const text = await readInput(this.#pathOf(id)).then(String, () => '');
      const { data } = spooledSchema.safeParse(parseJson(text));
      if (data?.id === id) found.push(data);
    }
    return found.sort((a, b) => a.acceptedAt - b.acceptedAt);
  }

  #pathOf(id: string): string {
    return join(this.#folder, `${id}.json`);
  }
}
