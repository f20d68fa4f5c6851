"""An order form in Qt that logs each button to ~/files/log.txt. With ~/reordered, its rows and buttons swap places."""
import os

from PyQt5 import QtWidgets as Q

arranged = reversed if os.path.exists("reordered") else list
app = Q.QApplication([])
window = Q.QWidget(windowTitle="Orders")
form = Q.QFormLayout(window)
item, quantity, password = Q.QLineEdit(), Q.QLineEdit(), Q.QLineEdit(echoMode=Q.QLineEdit.Password)
urgent, depot, status = Q.QCheckBox("Urgent"), Q.QComboBox(), Q.QLabel("Ready")
depot.addItems(["North", *arranged(["South", "West"])])
for row in arranged([("Item:", item), ("Quantity:", quantity), ("Password:", password), (urgent,), ("Depot:", depot)]):
    form.addRow(*row)


def log(button):
    line = "|".join([button, item.text(), quantity.text(), password.text(), str(urgent.isChecked()), depot.currentText()])
    with open("files/log.txt", "a", encoding="utf-8") as file:
        print(line, file=file)
    status.setText(f"{button} done")


buttons = Q.QHBoxLayout()
for name in arranged(["Order", "Order later", "Discard"]):
    buttons.addWidget(Q.QPushButton(name, clicked=lambda _, name=name: log(name)))
form.addRow(buttons)
form.addRow(status)
window.show()
app.exec()
