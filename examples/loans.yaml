# Real loans and really trained models; see scripts/loans.py. The costs are illustrative.
title: Loan default model review
positive: bad
columns:
  id: loan
  truth: outcome
models:
  - name: Logistic regression
    file: data/loans_test.csv
    columns: {score: logistic}
    threshold: 0.08
  - name: Random forest
    file: data/loans_test.csv
    columns: {score: forest}
    threshold: 0.5
deployment:
  costs: {false_positive: 1000, false_negative: 12000}
  capacity: 10%
slices: [term, annual_inc]
bins: {annual_inc: [50000, 75000, 100000]}
features: [annual_inc, int_rate, funded_amnt, revol_util, verification_status]
training_file: data/loans_train.csv
gates:
  - {metric: roc_auc, min: 0.65, use: bound}
  - {severity: critical, max: 0}
waivers:
  - check: miscalibrated
    model: Random forest
    reason: Its scores only order the review queue and are never quoted as chances.
review:
  owner: Credit risk
  version: "1"
  intended_use: Choosing which loan applications get a second look.
  out_of_scope_use: Refusing or pricing a loan without human review.
  data_source: Lending Club loans, from the R package modeldata. 40% were held out at random.
  data_dates: The data set gives no dates, so drift cannot be examined.
  why_these_metrics: Bad loans are rare, so recall and cost say more than accuracy.
  limitations: Only granted loans have an outcome; refused applicants are not represented.
  opinion: Either model may order the review queue, once its threshold fits the team's capacity.
  signers: [Model owner, Validator]
