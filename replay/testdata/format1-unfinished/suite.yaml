name: greet
tasks:
  - {name: hello, prompt: Say hello., checks: [{answer: Bonjour}]}
  - {name: bye, prompt: Say goodbye., checks: [{answer: Bonjour}]}
