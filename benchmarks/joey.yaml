# The peer of time_to_bleu.py. It has the sizes, the norm placement and the batch size of `robust`.
name: "peer"
joeynmt_version: "2.3.0"
model_dir: "model"
use_cuda: false
random_seed: 42

data:
  train: "train"
  dev: "valid"
  dataset_type: "plain"
  src: &side
    lang: "de"
    level: "bpe"
    lowercase: false
    max_length: 100
    voc_file: "vocabulary.txt"
    tokenizer_type: "sentencepiece"
    tokenizer_cfg: { model_file: "joint.model" }
  trg:
    <<: *side
    lang: "en"

testing:
  beam_size: 1
  batch_size: 128
  max_output_length: 50
  eval_metrics: ["bleu"]
  sacrebleu_cfg: { tokenize: "13a" }

training:
  optimizer: "adamw"
  adam_betas: [0.9, 0.98]
  scheduling: "warmupinversesquareroot"
  learning_rate: 0.002
  learning_rate_warmup: 200
  learning_rate_min: 1.0e-8
  label_smoothing: 0.1
  clip_grad_norm: 1.0
  normalization: "tokens"
  batch_type: "token"
  batch_size: 2400
  shuffle: false # The script shuffles batches of like lengths, which saves it half of its work.
  epochs: 1
  early_stopping_metric: "bleu"
  validation_freq: 450
  logging_freq: 50
  keep_best_ckpts: 1
  overwrite: true

model:
  initializer: "xavier_uniform"
  embed_initializer: "xavier_uniform"
  bias_initializer: "zeros"
  tied_embeddings: true
  tied_softmax: true
  encoder: &stack
    type: "transformer"
    num_layers: 4
    num_heads: 4
    embeddings: { embedding_dim: 256, scale: true, dropout: 0.0 }
    hidden_size: 256
    ff_size: 768
    dropout: 0.1
    layer_norm: "pre"
  decoder:
    <<: *stack
    num_layers: 2
