title: Usual layout
models: [{counts: {tp: 70, fn: 30, fp: 20, tn: 80}}]
sections: [confusion]
