version: 1
name: Sort a stock list and fix its header
files: { ~/.task/start.txt: ./_start/calc-sort-stock.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/stock.ods], window: stock.ods }
steps:
  - agent: >-
      In ~/work/stock.ods, which is open, sort the rows by warehouse from A to Z, and within each warehouse by
      quantity, largest first. Make the header row bold, and no other. Freeze the header row so that it stays in view.
      Save the file.
  - expect:
      command:
        - ~/.task/check
        - The rows are in order, and each is whole
        - |
          codes = ['Code', 'K-14', 'K-17', 'K-12', 'K-20', 'K-18', 'K-11', 'K-15', 'K-13', 'K-19', 'K-16']
          rows = {row[0]: row for row in start.sheet('stock.ods', 'Stock').rows()}
          values('stock.ods', 'Stock', 'A1:A11', codes)
          same(work.sheet('stock.ods', 'Stock').rows(), [rows[code] for code in codes], 'the sheet')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - Only the header is bold
        - |
          bold = [cell.shown for cell in work.sheet('stock.ods', 'Stock').cells('A1:D11') if cell.bold]
          same(bold, ['Code', 'Part', 'Warehouse', 'Quantity'], 'what is bold')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The header row is frozen
        - |
          same(work.frozen_rows('stock.ods'), 1, 'the number of frozen rows')
      timeoutMs: 3000
