version: 1
name: Turn notes into a table
files: { ~/.task/start.txt: ./_start/writer-table.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/notice.odt], window: notice.odt }
steps:
  - agent: >-
      At the end of ~/work/notice.odt, which is open, add a table of 3 columns and 4 rows. Its first row holds the
      headings Depot, Opens and Closes. The other rows hold each depot that is still in use, from A to Z, with its
      name and its two times as the text writes them. Leave the text as it is, and save the file.
  - expect:
      command:
        - ~/.task/check
        - One table follows the text, which is as it was
        - |
          blocks = work.blocks('notice.odt')
          seen = ['table' if block.style == 'table' else block.content for block in blocks]
          same(seen, [*start.content('notice.odt'), 'table'], 'the document')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The table has its headings
        - |
          rows = [row for block in work.blocks('notice.odt') if block.style == 'table' for row in block.content]
          same(rows[:1], [['Depot', 'Opens', 'Closes']], 'the first row')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The table has the three depots
        - |
          rows = [row for block in work.blocks('notice.odt') if block.style == 'table' for row in block.content]
          wanted = [['Airport', '05:00', '22:30'], ['Harbour', '06:45', '18:15'], ['Riverside', '07:30', '16:00']]
          same(rows[1:], wanted, 'the rest')
      timeoutMs: 3000
