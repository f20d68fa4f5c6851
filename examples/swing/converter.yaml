version: 1
name: Convert a temperature in a Swing app
needs:
  the package default-jdk: [which, javac]
  the package libatk-wrapper-java-jni: [test, -e, /usr/share/java/java-atk-wrapper.jar]
files: { ~/Converter.java: ./Converter.java }
steps:
  - open: [java, ~/Converter.java]
  - fill: { label: Celsius, value: "37" }
  - check: { label: Round }
  - click: { role: button, name: Convert }
  - expect: { text: 99 °F }
