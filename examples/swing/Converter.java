import java.awt.GridLayout;
import javax.swing.*;

/** Converts a temperature, in Swing. */
public class Converter {
  public static void main(String[] args) {
    SwingUtilities.invokeLater(Converter::show);
  }

  private static void show() {
    var celsius = new JTextField(12);
    var label = new JLabel("Celsius:");
    label.setLabelFor(celsius);
    var round = new JCheckBox("Round");
    var convert = new JButton("Convert");
    var result = new JLabel("No result yet");
    convert.addActionListener(event -> {
      double degrees = Double.parseDouble(celsius.getText()) * 9 / 5 + 32;
      result.setText((round.isSelected() ? Long.toString(Math.round(degrees)) : Double.toString(degrees)) + " °F");
    });

    var frame = new JFrame("Converter");
    frame.setLayout(new GridLayout(0, 1, 4, 4));
    for (var part : new JComponent[] {label, celsius, round, convert, result}) frame.add(part);
    frame.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
    frame.pack();
    frame.setVisible(true);
  }
}
