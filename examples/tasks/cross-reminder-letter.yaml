version: 1
name: Write a reminder from a template
files: { ~/.task/start.txt: ./_start/cross-reminder-letter.txt }
before:
  - use: _prepare.yaml
  - open: { command: [soffice, ~/work/template.odt], window: template.odt }
  - open: [mousepad, ~/work/unpaid.txt]
steps:
  - agent: >-
      The note ~/work/unpaid.txt lists unpaid invoices. Write a reminder for the one that has been due longest: in
      ~/work/template.odt, replace each placeholder and its brackets with that invoice's detail, just as the note
      writes it. Both are open. Save the letter in Word format as ~/work/reminder.docx. The template must stay as it
      is.
  - expect:
      command:
        - ~/.task/check
        - The letter names the company and the invoice
        - |
          seen = re.findall(r'(?<=department of ).+|(?<=invoice ).+', '\n'.join(work.content('reminder.docx')))
          same(seen, ['Cedar Trade', 'INV-2304'], 'the pair')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - It gives the amount and the date
        - |
          seen = re.findall(r'(?<=euros is ).+|(?<=due on ).+', '\n'.join(work.content('reminder.docx')))
          same(seen, ['1275.50', '2024-11-28'], 'the pair')
      timeoutMs: 3000
  - expect:
      command:
        - ~/.task/check
        - The rest of the letter, and the template, are as they were
        - |
          details = {'COMPANY': 'Cedar Trade', 'INVOICE': 'INV-2304', 'AMOUNT': '1275.50', 'DUE': '2024-11-28'}
          wanted = [re.sub(r'\[(\w+)]', lambda match: details[match[1]], text) for text in start.content('template.odt')]
          same(work.content('reminder.docx'), wanted, 'the letter')
          intact('template.odt')
      timeoutMs: 3000
