// Slips that an author might make in real apps, each with a part of what was meant, or null if the app has no such thing.
// A model wrote and labelled them. For several matches, the first one on the screen counts as meant.

/** `setUp` are steps that go on from the scene before, unless it `isFresh`. */
export type SlipScene = { isFresh?: boolean; setUp: string; slips: [step: string, meant: string | null][] };

const database = `run: [python3, -c, "import sqlite3; sqlite3.connect('a.db').executescript('create table parts(id); create table orders(id)')"]`;

export const slipScenes: SlipScene[] = [
  {
    isFresh: true,
    setUp: `[${database}, open: [sqlitebrowser, a.db]]`,
    slips: [
      ['menu: [File, Export, Table as CSV]', 'menu: [File, Export, Table(s) as CSV file]'],
      ['menu: [File, Import, CSV table]', 'Table from CSV file'],
      ['menu: [Edit, Settings]', 'menu: [Edit, Preferences]'],
      ['menu: [Tool, Integrity Check]', 'menu: [Tools, Integrity Check]'],
      ['menu: [File, Send by fax]', null],
      ['click: { role: button, name: Browse Data }', 'tab "Browse Data"'],
      ['click: { role: tab, name: Execute Sql }', 'tab "Execute SQL"'],
      ['click: { role: tab, name: Pragmas }', 'tab "Edit Pragmas"'],
      ['click: { role: button, name: New Table }', 'button "Create Table"'],
      ['click: { role: button, name: Open DB }', 'button "Open Database"'],
      ['click: { label: Write changes }', 'button "Write Changes"'],
      ['click: { role: treeitem, name: order }', 'cell "orders"'],
      ['click: { role: button, name: Float }', 'button "Float"'],
      ['click: { role: columnheader, name: Name }', 'columnheader "Name"'],
      ['check: { label: Wordwrap }', 'checkbox "Word Wrap"'],
      ['click: { role: button, name: Import, within: { role: group, name: Edit Cell } }', 'button "Import"'],
      ['click: { role: button, name: Delete customer }', null],
      ['select: { label: Mode, option: Json }', 'option: JSON'],
    ],
  },
  {
    setUp: 'menu: [Edit, Preferences]',
    slips: [
      ['click: { role: button, name: Restore default }', 'button "Restore Defaults"'],
      ['click: { role: button, name: Save, window: Settings }', 'button "Save"'],
      ['click: { role: button, name: Manage, window: DB Browser }', 'button "Manage"'],
      ['fill: { role: textbox, name: Font size, value: "9" }', 'spinbutton "Font size"'],
      ['fill: { label: Fontsize, value: "9" }', 'spinbutton "Font size"'],
      ['select: { label: App style, option: Dark style }', 'combobox "Application style"'],
      ['select: { label: Application style, option: Dark }', 'option: Dark style'],
      ['click: { role: button, name: Yes }', null],
    ],
  },
  {
    isFresh: true,
    setUp: 'open: [mousepad]',
    slips: [
      ['menu: [File, Save as]', 'menu: [File, Save As]'],
      ['menu: [File, Exit]', 'menu: [File, Quit]'],
      ['menu: [Search, Replace]', 'menu: [Search, Find and Replace]'],
      ['menu: [View, Show line numbers]', 'menu: [View, Line Numbers]'],
      ['menu: [Edit, Find]', 'menu: [Search, Find]'],
      ['activate: Mouspad', 'Mousepad'],
    ],
  },
  {
    setUp: 'menu: [Search, Find and Replace]',
    slips: [
      ['fill: { label: Search, value: a }', '"Search for:"'],
      ['fill: { label: Replace by, value: a }', '"Replace with:"'],
      ['check: { label: Regex }', 'checkbox "Regular expression"'],
      ['check: { label: Case sensitive }', 'checkbox "Match case"'],
      ['check: Whole words', 'checkbox "Match whole word"'],
      ['click: { role: button, name: Close, window: Find & Replace }', 'button "Close"'],
      ['select: { label: Search direction, option: Upwards }', 'option: Up'],
      ['fill: { label: Password, value: a }', null],
    ],
  },
  {
    isFresh: true,
    setUp: `[run: [mkdir, -p, a/Invoices 2026, a/Letters, a/Photos], open: [pcmanfm, a]]`,
    slips: [
      ['click: { role: button, name: Home }', 'button "Home Folder"'],
      ['click: { role: button, name: Parent directory }', 'button "Parent Folder"'],
      ['click: { role: button, name: Back }', 'button "Previous Folder"'],
      ['fill: { label: Location, value: a }', 'textbox "Folder location bar"'],
      ['click: Home Folder', 'button "Home Folder"'],
      ['click: { role: cell, name: folder }', 'cell "folder"'],
      ['read: { row: Leters, column: Description, as: a }', 'cell "folder"'],
      ['read: { row: Photos, column: Date modified, as: a }', 'cell'],
      ['click: { role: listitem, name: Invoices }', 'cell "Invoices 2026"'],
      ['click: { role: cell, name: Invoices 2025 }', null],
    ],
  },
  {
    isFresh: true,
    setUp: '[open: [homebank], expect: { role: dialog, name: Welcome to HomeBank }]',
    slips: [
      ['click: { role: button, name: Open example }', 'button "Open the example file"'],
      ['click: { role: link, name: Read the manual }', 'button "Read HomeBank Manual"'],
      ['uncheck: { label: Show this dialog next time }', 'checkbox "Show this window next time"'],
      ['click: { role: button, name: Close, window: Welcome screen }', 'button "Close"'],
    ],
  },
  {
    setUp: 'click: { role: button, name: Close }',
    slips: [
      ['click: { role: button, name: Payees }', 'button "Payee"'],
      ['click: { role: button, name: Categories }', 'button "Category"'],
      ['click: { role: button, name: Budget }', 'button "Budget"'],
      ['click: { role: button, name: Add transaction }', 'button "Add"'],
      ['menu: [Report, Statistics]', 'menu: [Reports, Statistics]'],
      ['menu: [Manage, Currency]', 'menu: [Manage, Currencies]'],
      ['menu: [File, Export QIF]', 'QIF'],
      ['click: { role: button, name: Log out }', null],
    ],
  },
  {
    isFresh: true,
    setUp: '[open: [libreoffice, --calc, --norestore], wait: 2000]',
    slips: [
      ['menu: [File, Export PDF]', 'menu: [File, Export as PDF]'],
      ['menu: [Data, Auto filter]', 'menu: [Data, AutoFilter]'],
      ['menu: [Sheet, Add sheet]', 'menu: [Sheet, Insert Sheet]'],
      ['menu: [Tools, Spell check]', 'menu: [Tools, Spelling]'],
      ['menu: [Data, Mail merge]', null],
    ],
  },
  {
    setUp: '[menu: [Edit, Find and Replace], expect: { role: dialog, name: Find and Replace }]',
    slips: [
      ['fill: { label: Replace with, value: a }', 'textbox "Replace:"'],
      ['check: { label: Entire cell }', 'checkbox "Entire cells"'],
      ['click: { role: button, name: Find next }', 'button "Find Next"'],
      ['check: { role: checkbox, name: Columns }', 'radio "Columns"'],
      ['check: { label: Backwards }', 'checkbox "Replace backwards"'],
      ['select: { label: Search in, option: Value }', 'option: Values'],
      ['check: { label: Remember me }', null],
    ],
  },
];
