// A data run that the first release has begun.
import { project } from './project.ts';

export const flow = 'vars: { amount: 1 }\nsteps:\n  - type: "${code} ${amount}"\n';
export const rows = 'Code,Amount\n007,1\nb,2\nc,3\nd,4\n';
export const ledgerName = 'rows.csv.add.ledger.jsonl';
// As the first release wrote it, with a field and a line of some later one. Never update this.
export const firstFormat = `{"type":"opened","version":1,"key":"Code","at":"2026-12-25T09:00:00.000Z"}
{"type":"started","id":"007","values":"c5f9fcd19eab503ccc81655bf5242f41"}
{"type":"done","id":"007","values":"c5f9fcd19eab503ccc81655bf5242f41","read":[{"name":"no","value":"1","source":"ocr"}],"later":1}
{"type":"remark","text":"later"}
{"type":"failed","id":"b","values":"0","untouched":true}
{"type":"started","id":"c","values":"0"}
`;

export const begun = (more = {}) => project({ 'add.yaml': flow, 'rows.csv': rows, [ledgerName]: firstFormat, ...more });
