rules:
  - id: inference/autograd-on
    summary: Inference records a graph for gradients that nothing computes
    why: >-
      Outside no_grad, PyTorch keeps each layer's activations for a backward pass, for as long as the
      result lives. That costs memory and host time. The rule sees autograd's sequence numbers rise in
      a profile with no backward pass and no optimizer.
    severity: auto
    least_severity: warning
    checker: inference/autograd-on
    formats: [pytorch]
    needs: [steps]
    folds: [memory/growth]
    params:
      min_steps: {value: 2, doc: Fewest steps that record a graph.}
      min_nodes: {value: 3, doc: Fewest nodes that such a step records.}
    message:
      training_mode: "Each step records {nodes} autograd nodes, but no backward pass follows. The model is also in training mode."
      default: "Each step records {nodes} autograd nodes, but no backward pass follows."
    fix:
      training_mode: |-
        Switch both off. Eval mode changes the results of dropout and batch normalisation:
          model.eval()
          with torch.inference_mode(): output = model(batch)
      default: |-
        Run the model without recording. If its output later enters a backward pass, use torch.no_grad() instead.
          with torch.inference_mode(): output = model(batch)
