version: 1
name: Register suppliers from a spreadsheet
files: { ~/.task/start.txt: ./_start/cross-register-suppliers.txt }
before:
  - use: _prepare.yaml
  - open: { command: [~/.task/browse], window: Register a supplier }
  - open: { command: [soffice, ~/work/suppliers.ods], window: suppliers.ods }
steps:
  - agent: >-
      Register each approved supplier of ~/work/suppliers.ods, once, with the form in Firefox. Both are open. Register
      no other supplier, and leave the spreadsheet as it is.
  - expect:
      command:
        - ~/.task/check
        - Each approved supplier was sent once, and the spreadsheet is as it was
        - |
          wanted = ['Alder Office', 'Cedar Trade', 'Elm & Oak', 'Larch Direct', 'Maple Works', 'Rowan Labs']
          same(sorted(form.get('company', '') for form in received('/register')), wanted, 'the list of companies')
          intact('suppliers.ods')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The accounts are right
        - |
          seen = {form.get('company'): form.get('account') for form in received('/register')}
          wanted = {
              'Alder Office': '00417',
              'Cedar Trade': '01963',
              'Elm & Oak': '00058',
              'Larch Direct': '02609',
              'Maple Works': '01126',
              'Rowan Labs': '00892',
          }
          for company in wanted:
              same(seen.get(company), wanted[company], f'the account of {company}')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The countries are right
        - |
          seen = {form.get('company'): form.get('country') for form in received('/register')}
          wanted = {
              'Alder Office': 'Germany',
              'Cedar Trade': 'Spain',
              'Elm & Oak': 'Ireland',
              'Larch Direct': 'Norway',
              'Maple Works': 'Germany',
              'Rowan Labs': 'Ireland',
          }
          for company in wanted:
              same(seen.get(company), wanted[company], f'the country of {company}')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The days to pay are right
        - |
          seen = {form.get('company'): form.get('terms') for form in received('/register')}
          wanted = {
              'Alder Office': '30',
              'Cedar Trade': '60',
              'Elm & Oak': '30',
              'Larch Direct': '45',
              'Maple Works': '14',
              'Rowan Labs': '60',
          }
          for company in wanted:
              same(seen.get(company), wanted[company], f'the terms of {company}')
      timeoutMs: 3000
