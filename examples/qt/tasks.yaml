version: 1
name: Add a task in a Qt app
needs: { the package python3-pyqt5: [/usr/bin/python3, -c, import PyQt5.QtWidgets] }
files: { ~/tasks.py: ./tasks.py }
steps:
  - open: [/usr/bin/python3, ~/tasks.py]
  - expect: { role: button, name: Add, enabled: false }
  - fill: { label: Task, value: Renew the lease }
  - select: { label: Priority, option: Urgent }
  - click: { role: button, name: Add }
  - expect: { text: Renew the lease (Urgent) }
  - click: { role: button, name: Save }
  - expect: { file: ~/tasks.txt, equals: "Renew the lease (Urgent)\n" }
