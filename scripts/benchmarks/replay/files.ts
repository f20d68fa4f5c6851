// What the replayed tasks start from. With `reordered`, fields, files and columns are not where they were.
import type { Desktop } from '../../../index.ts';

function page(reordered: boolean): string {
  const arranged = (parts: string[]): string => (reordered ? parts.toReversed() : parts).join('\n');
  const fields = [
    '<p><label>Item <input name="item"></label>',
    '<p><label>Quantity <input name="quantity"></label>',
    '<p><label><input type="checkbox" name="urgent"> Urgent</label>',
    '<p><label for="depot">Depot</label> <select id="depot" name="depot"><option>North<option>South<option>West</select>',
  ];
  return `<!doctype html><meta charset="utf-8"><title>Orders</title><h1>New order</h1><p role="status">Ready</p>
<form>${arranged(fields)}<p>${arranged(['<button>Order</button>', '<button>Discard</button>'])}
<div style="height: 1500px"></div><button>Archive</button></form>
<script>
const [form, log] = [document.forms[0], []];
form.onsubmit = (event) => {
  event.preventDefault();
  log.push([event.submitter.textContent, form.elements.namedItem('item').value, form.quantity.value, form.urgent.checked, form.depot.value].join('|'));
  document.querySelector('[role=status]').textContent = log.join(';');
  scrollTo(0, 0);
};
</script>`;
}

function sheet(reordered: boolean): string {
  const namespaces = ['office', 'table', 'text', 'style'].map(
    (name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`,
  );
  const row = (value: number): string =>
    `<table:table-row><table:table-cell office:value-type="float" office:value="${value}"/></table:table-row>`;
  const width = `<style:style style:name="c" style:family="table-column"><style:table-column-properties style:column-width="${reordered ? 7 : 2}cm"/></style:style>`;
  return `<?xml version="1.0"?><office:document ${namespaces.join(' ')} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.spreadsheet"><office:automatic-styles>${width}</office:automatic-styles><office:body><office:spreadsheet><table:table table:name="Draft"><table:table-column table:style-name="c"/>${[19, 23].map(row).join('')}</table:table></office:spreadsheet></office:body></office:document>`;
}

export async function writeTaskFiles(desktop: Desktop, reordered: boolean): Promise<void> {
  await desktop.writeFile('~/order.html', page(reordered));
  await desktop.writeFile('~/sums.fods', sheet(reordered));
  await desktop.writeFile('~/files/letter.txt', 'Dear customer, the customer is right.\n');
  for (const name of ['draft.txt', 'final.txt', ...(reordered ? ['a-extra.txt', 'b-extra.txt'] : [])]) {
    await desktop.writeFile(`~/files/box/${name}`, name);
  }
  if (reordered) await desktop.writeFile('~/reordered', '');
}
