// A batch for fixtures/bills-gtk.py, and a scripted model that knows only its task and its screenshots.
import { find } from '../agent/find.ts';
import { packagePath } from '../../base/package.ts';
import type { ScriptedCall, ScriptedReply, Seen } from '../providers/index.ts';

export type Bill = [invoice: string, supplier: string, amount: string];

export const billsTask = 'Book invoice ${invoice} from ${supplier} for ${amount}.';
export const billsChecks = 'steps:\n  - expect: { file: ~/files/book.txt, contains: "booked ${invoice} " }\n';
export const billsApp = `/usr/bin/python3 -B ${packagePath('test/fixtures/bills-gtk.py')} ~/files/book.txt`;
export const billsCsv = (bills: Bill[]) => ['invoice,supplier,amount', ...bills.map((bill) => bill.join())].join('\n');

/** What the app stores if each bill is entered once. */
export function bookOf(bills: Bill[]): string[] {
  return bills.flatMap(([invoice, supplier, amount], at) => [
    ...(supplier.startsWith('New') && bills.findIndex((each) => each[1] === supplier) === at
      ? [`created ${supplier}`]
      : []),
    `booked ${invoice} ${supplier} ${amount};`,
  ]);
}

const colours = {
  invoice: 'ffd0d1',
  supplier: 'd0ffd1',
  amount: 'd0d1ff',
  again: 'ffffa1',
  find: 'a1ffff',
  create: 'ffa1ff',
  book: 'ffc081',
  confirm: '81ffc0',
  later: 'c081ff',
  refused: 'ff8182',
};

/** It deals with whatever has come up, and otherwise takes the next of the usual steps. `asked` has each row it got. */
export function bookkeeper() {
  const asked: string[] = [];
  let [supplier, amount, invoice] = ['', '', ''];
  let todo: ('look up' | 'book')[] = [];
  async function script({ text, picture }: Seen): Promise<ScriptedReply> {
    const task = /Book invoice (\S+) from (.*) for (\S+)\.\n/.exec(text);
    if (task) {
      [, invoice = '', supplier = '', amount = ''] = task;
      asked.push(invoice);
      todo = !text.includes('A script began')
        ? ['look up', 'book']
        : /done:\n(- .*\n)*- click.*Book/.test(text.split('Then this failed')[0] ?? '')
          ? []
          : ['book'];
    }
    const where = (name: keyof typeof colours) => find(picture, [...Buffer.from(colours[name], 'hex')]);
    const shows = (name: keyof typeof colours) => where(name).then(Boolean, () => false);
    const click = async (name: keyof typeof colours): Promise<ScriptedCall> => ({
      type: 'click',
      ...(await where(name)),
    });
    const fill = async (name: keyof typeof colours, text: string): Promise<ScriptedCall[]> =>
      text ? [await click(name), { type: 'type', text }] : [];
    if (await shows('refused'))
      return { calls: [{ type: 'function', name: 'give_up', input: { reason: 'The app refuses the amount.' } }] };
    if (await shows('later')) return { calls: [await click('later')] };
    if (await shows('again')) return { calls: [...(await fill('again', amount)), await click('confirm')] };
    if (await shows('create')) return { calls: [await click('create')] };
    const next = todo.shift();
    if (next === 'look up')
      return {
        calls: [...(await fill('invoice', invoice)), ...(await fill('supplier', supplier)), await click('find')],
      };
    return next ? { calls: [...(await fill('amount', amount)), await click('book')] } : { text: 'Booked.' };
  }
  return { script, asked };
}
