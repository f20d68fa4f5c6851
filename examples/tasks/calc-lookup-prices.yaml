version: 1
name: Look up prices on another sheet
files: { ~/.task/start.txt: ./_start/calc-lookup-prices.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/quote.ods], window: quote.ods }
steps:
  - agent: >-
      In ~/work/quote.ods, which is open, fill the Unit price column of the Quote sheet with formulas that fetch each
      code's price from the Prices sheet. Format those cells to show two decimal places. Change nothing else, and save
      the file.
  - expect:
      command:
        - ~/.task/check
        - Each price is right, and the rest is as it was
        - |
          values('quote.ods', 'Quote', 'C2:C7', [27.8, 7.5, 129, 31, 14.25, 12])
          kept('quote.ods', 'Quote', 'A1:B40')
          kept('quote.ods', 'Prices', 'A1:H40')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The prices are formulas
        - |
          formulas('quote.ods', 'Quote', 'C2:C7')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The prices show two decimal places
        - |
          shown = [re.sub(r'[^\d.,]', '', cell.shown) for cell in work.sheet('quote.ods', 'Quote').cells('C2:C7')]
          wanted = ['27.80', '7.50', '129.00', '31.00', '14.25', '12.00']
          same([text.replace(',', '.') for text in shown], wanted, 'what is shown')
      timeoutMs: 3000
