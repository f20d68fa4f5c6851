"""A to-do list in Qt. Save writes it to tasks.txt."""

from pathlib import Path

from PyQt5 import QtWidgets as qt

app = qt.QApplication([])
window = qt.QWidget(windowTitle="Tasks")
task, priority, tasks = qt.QLineEdit(), qt.QComboBox(), qt.QListWidget()
priority.addItems(["Normal", "Urgent"])
add, save = qt.QPushButton("Add", enabled=False), qt.QPushButton("Save")


def add_task():
    tasks.addItem(f"{task.text()} ({priority.currentText()})")
    task.clear()


def save_tasks():
    Path("tasks.txt").write_text("".join(f"{tasks.item(row).text()}\n" for row in range(tasks.count())))


task.textChanged.connect(lambda text: add.setEnabled(bool(text)))
add.clicked.connect(add_task)
save.clicked.connect(save_tasks)

form = qt.QFormLayout(window)
form.addRow("Task:", task)
form.addRow("Priority:", priority)
for widget in (add, tasks, save):
    form.addRow(widget)
window.show()
app.exec()
