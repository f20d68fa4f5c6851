// The names that every app's data is made of. In alphabetical order, the last ones are off the screen.

const stems = ['Cedar', 'Delta', 'Ember', 'Fjord', 'Harbour', 'Juniper', 'Kestrel', 'Lumen', 'Meridian', 'Orchard'];
const trades = ['Foods', 'Freight', 'Glass', 'Paper', 'Tools'];

/** Acme begins two other names, and Borealis one. */
export const firms = [
  'Acme',
  'Acme Freight',
  'Acme Tools',
  'Alder & Birch',
  'Borealis',
  'Borealis Print',
  'Café Lumière',
  ...stems.flatMap((stem) => trades.map((trade) => `${stem} ${trade}`)),
  'Westgate Mills',
  'Yarrow Seeds',
  'Zenith Optics',
];

/** The record that an app makes for a payee that it did not know. */
export const ifNew = (firm: string, record: string): string[] => (firms.includes(firm) ? [] : [record]);

/** Another amount for each number, from 20.00 to 919.99. */
export const amountFor = (number: number): string => (20 + ((number * 13_717 + 4250) % 90_000) / 100).toFixed(2);
