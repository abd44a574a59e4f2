title: "nersmith"
description: >-
  From the annotations you have to a named-entity model you can pip install.
  Change a variable here, or for one run: spacy project run all . --vars.data assets/mine.jsonl

vars:
  # Your annotations: a file, folder or zip in any format of docs/formats.md.
  data: "assets/sample.jsonl"
  # Name other files here, or a tenth of the data is taken for each. A small corpus stays whole,
  # and is cross-validated.
  dev: "${vars.data}"
  test: "${vars.data}"
  # Unlabelled texts, which an accurate model labels to teach the fast one; a term list; a model
  # to teach in place of that accurate one; and options for the texts, such as "--column note".
  raw_texts: ""
  term_list: ""
  teacher: ""
  raw_options: ""
  # More options for convert, such as "--group patient --rename Drug=DRUG".
  convert_options: ""
  lang: "en"
  config: "configs/config.cfg"
  seed: 0
  gpu_id: -1
  # The wheel installs as LANG_NAME. The version needs three parts.
  name: "sample"
  version: "0.1.0"
  # `evaluate` fails below this F1, from 0 to 1, and then nothing is packaged.
  min_f1: 0
  # For the terms workflow: plain texts, a term list, and options such as "--column note".
  texts: "assets/sample-notes.csv"
  terms: "assets/sample-terms.tsv"
  terms_options: ""
  # For the layout workflow: words with boxes. configs/layout.cfg as `config` trains LayoutLM.
  forms: "assets/sample-receipts.conll"
  # For the update workflow: an earlier model, and the new annotations.
  base: "training/model-best"
  update_data: "assets/sample-update.jsonl"

directories: ["assets", "corpus", "training", "packages"]

# BioCreative V CDR (Li et al. 2016; public domain), for the bc5cdr workflow only.
assets:
  - dest: "assets/bc5cdr/train.pubtator.gz"
    url: "https://raw.githubusercontent.com/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_TrainingSet.PubTator.txt.gz"
    checksum: "b9505452e350172e663d32b6f4a52d96"
    extra: true
  - dest: "assets/bc5cdr/dev.pubtator.gz"
    url: "https://raw.githubusercontent.com/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_DevelopmentSet.PubTator.txt.gz"
    checksum: "e26ac94e22d5aa679061d29a0887c41f"
    extra: true
  - dest: "assets/bc5cdr/test.pubtator.gz"
    url: "https://raw.githubusercontent.com/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_TestSet.PubTator.txt.gz"
    checksum: "cd70f4039634d8eb75a38f2d7dd0d538"
    extra: true

workflows:
  all: [convert, stamp, train, evaluate, package]
  terms: [terms-train, terms-package]
  layout: [layout-train, layout-package]
  update: [update-train, update-package]
  bc5cdr: [bc5cdr-download, bc5cdr-train, bc5cdr-evaluate]

# Each step depends on src/nersmith and requirements.txt, so that it runs again when the code
# changes. The first step compiles that folder, or files cached later would look like a change.
commands:
  - name: "convert"
    help: "Read and check the annotations, and split them into train, dev and test"
    script:
      - "python -m compileall -q src/nersmith"
      - >-
        python scripts/convert.py "${vars.data}" --split --dev "${vars.dev}" --test "${vars.test}"
        --output corpus --lang ${vars.lang} --seed ${vars.seed} --config ${vars.config}
        ${vars.convert_options}
    # In this order, because spaCy joins two variables that stand side by side in a list.
    deps: ["${vars.data}", "src/nersmith", "${vars.dev}", "requirements.txt", "${vars.test}", "project.yml", "${vars.config}"]
    outputs: ["corpus/train.spacy", "corpus/dev.spacy", "corpus/test.spacy"]

  # A step's deps cannot name a variable that may be empty, so this file stands in for those.
  - name: "stamp"
    help: "Note whether the raw texts, the term list or the teacher have changed"
    script:
      - >-
        python scripts/stamp.py "${vars.raw_texts}" "${vars.term_list}" "${vars.teacher}"
        --output corpus/stamp.json
    no_skip: true

  - name: "train"
    help: "Train into a staging folder, then put the model in training/model-best"
    script:
      - "python scripts/device.py --gpu-id ${vars.gpu_id}"
      - >-
        python scripts/prepare.py corpus --output corpus/prepared --models training
        --texts "${vars.raw_texts}" --terms "${vars.term_list}" --teacher "${vars.teacher}"
        --config ${vars.config} --lang ${vars.lang} --seed ${vars.seed} --gpu-id ${vars.gpu_id}
        ${vars.raw_options}
      - >-
        python -m spacy train ${vars.config} --output training/staging
        --paths.train corpus/prepared/train.spacy --paths.dev corpus/prepared/dev.spacy
        --nlp.lang ${vars.lang} --system.seed ${vars.seed} --gpu-id ${vars.gpu_id}
      - >-
        python scripts/finish.py training/staging --output training --config ${vars.config}
        --annotations corpus/train.spacy --terms "${vars.term_list}" --teacher "${vars.teacher}"
        --gpu-id ${vars.gpu_id}
    deps: ["corpus/train.spacy", "corpus/dev.spacy", "corpus/sources.json", "${vars.config}", "src/nersmith", "requirements.txt"]
    # The staging folder is listed so that what a failed run leaves there makes this step run again.
    outputs: ["training/model-best/meta.json", "training/model-best/ner", "training/staging", "corpus/stamp.json"]

  - name: "evaluate"
    help: "Score the model on the test data"
    script:
      - >-
        python scripts/check.py training/model-best --corpus corpus --config ${vars.config}
        --data "${vars.data}" "${vars.dev}" "${vars.test}" "${vars.raw_texts}" "${vars.term_list}"
        --seed ${vars.seed} --staging training/staging
      - >-
        python scripts/evaluate.py training/model-best corpus/test.spacy
        --output training/evaluation --min-f1 ${vars.min_f1}
    deps: ["training/model-best", "${vars.data}", "corpus/train.spacy", "corpus/dev.spacy", "corpus/test.spacy", "${vars.config}", "src/nersmith", "requirements.txt"]
    outputs: ["training/evaluation/metrics.json", "training/staging"]

  - name: "package"
    help: "Build the wheel in packages/, and check that it loads and predicts"
    script:
      - >-
        python scripts/check.py training/model-best --corpus corpus --config ${vars.config}
        --data "${vars.data}" "${vars.dev}" "${vars.test}" "${vars.raw_texts}" "${vars.term_list}"
        --seed ${vars.seed} --staging training/staging --min-f1 ${vars.min_f1}
      - >-
        python scripts/package.py training/model-best --output packages --test corpus/test.spacy
        --name ${vars.name} --version ${vars.version} --three-part-version
    deps: ["training/model-best", "${vars.data}", "corpus/train.spacy", "corpus/dev.spacy", "corpus/test.spacy", "${vars.config}", "src/nersmith", "requirements.txt"]
    outputs: ["packages", "training/staging"]

  - name: "terms-train"
    help: "Train from plain texts and a term list, into training/terms"
    script:
      - "python -m compileall -q src/nersmith"
      - >-
        python scripts/train.py "${vars.texts}" --terms "${vars.terms}" --output training/terms
        --config ${vars.config} --lang ${vars.lang} --seed ${vars.seed} --gpu-id ${vars.gpu_id}
        ${vars.terms_options}
    deps: ["${vars.texts}", "src/nersmith", "${vars.terms}", "requirements.txt", "${vars.config}"]
    outputs: ["training/terms/model-best/meta.json", "training/terms/model-best/ner"]

  - name: "terms-package"
    help: "Build that model's wheel in packages/terms"
    script:
      - >-
        python scripts/check.py training/terms/model-best --data "${vars.texts}" "${vars.terms}"
      - >-
        python scripts/package.py training/terms/model-best --output packages/terms
        --name ${vars.name} --version ${vars.version} --three-part-version
    deps: ["training/terms/model-best", "src/nersmith", "requirements.txt"]
    outputs: ["packages/terms"]

  - name: "layout-train"
    help: "Split words with boxes, train into training/layout, and score on the test part"
    script:
      - "python -m compileall -q src/nersmith"
      - >-
        python scripts/convert.py "${vars.forms}" --split --output corpus/layout
        --lang ${vars.lang} --seed ${vars.seed} --config ${vars.config} ${vars.convert_options}
      - >-
        python scripts/train.py corpus/layout/train.spacy --dev corpus/layout/dev.spacy
        --output training/layout --config ${vars.config} --seed ${vars.seed} --gpu-id ${vars.gpu_id}
      - >-
        python scripts/evaluate.py training/layout/model-best corpus/layout/test.spacy
        --output training/layout/evaluation --min-f1 ${vars.min_f1}
    deps: ["${vars.forms}", "src/nersmith", "${vars.config}", "requirements.txt"]
    outputs: ["training/layout/model-best/meta.json", "training/layout/evaluation/metrics.json"]

  - name: "layout-package"
    help: "Build that model's wheel in packages/layout"
    script:
      - >-
        python scripts/check.py training/layout/model-best --data "${vars.forms}"
        --corpus corpus/layout --min-f1 ${vars.min_f1}
      - >-
        python scripts/package.py training/layout/model-best --output packages/layout
        --name ${vars.name} --version ${vars.version} --three-part-version
    deps: ["training/layout/model-best", "src/nersmith", "requirements.txt"]
    outputs: ["packages/layout"]

  - name: "update-train"
    help: "Split new annotations, update the base into training/update, and score on the test part"
    script:
      - "python -m compileall -q src/nersmith"
      - >-
        python scripts/convert.py "${vars.update_data}" --split --output corpus/update
        --seed ${vars.seed} ${vars.convert_options}
      - >-
        python scripts/train.py corpus/update/train.spacy --dev corpus/update/dev.spacy
        --base "${vars.base}" --output training/update --seed ${vars.seed} --gpu-id ${vars.gpu_id}
      - >-
        python scripts/evaluate.py training/update/model-best corpus/update/test.spacy
        --output training/update/evaluation --min-f1 ${vars.min_f1}
    deps: ["${vars.update_data}", "src/nersmith", "${vars.base}", "configs", "requirements.txt"]
    outputs: ["training/update/model-best/meta.json", "training/update/evaluation/metrics.json"]

  - name: "update-package"
    help: "Build that model's wheel in packages/update"
    script:
      - >-
        python scripts/check.py training/update/model-best --data "${vars.update_data}"
        --corpus corpus/update --min-f1 ${vars.min_f1}
      - >-
        python scripts/package.py training/update/model-best --output packages/update
        --name ${vars.name} --version ${vars.version} --three-part-version
    deps: ["training/update/model-best", "src/nersmith", "requirements.txt"]
    outputs: ["packages/update"]

  - name: "bc5cdr-download"
    help: "Download the BC5CDR corpus and verify its checksums"
    script:
      - "python -m spacy project assets --extra"
      - "python scripts/verify_assets.py assets/bc5cdr"

  - name: "bc5cdr-train"
    help: "Train on BC5CDR, into training/bc5cdr"
    script:
      - "python -m compileall -q src/nersmith"
      - >-
        python scripts/train.py assets/bc5cdr/train.pubtator.gz --dev assets/bc5cdr/dev.pubtator.gz
        --output training/bc5cdr --config ${vars.config} --seed ${vars.seed} --gpu-id ${vars.gpu_id}
    deps: ["assets/bc5cdr", "${vars.config}", "src/nersmith", "requirements.txt"]
    outputs: ["training/bc5cdr/model-best/meta.json", "training/bc5cdr/model-best/ner"]

  - name: "bc5cdr-evaluate"
    help: "Score that model on BC5CDR's test part"
    script:
      - >-
        python scripts/evaluate.py training/bc5cdr/model-best assets/bc5cdr/test.pubtator.gz
        --output training/bc5cdr/evaluation
    deps: ["training/bc5cdr/model-best", "assets/bc5cdr"]
