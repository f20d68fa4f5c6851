# Needs the packages default-jdk and libatk-wrapper-java-jni.
version: 1
name: Convert a temperature in a Swing app
files: { ~/Converter.java: ./Converter.java }
steps:
  - open: [java, ~/Converter.java]
  - fill: { label: Celsius, value: "37" }
  - check: { label: Round }
  - click: { role: button, name: Convert }
  - expect: { text: 99 °F }
