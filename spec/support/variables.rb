# frozen_string_literal: true

# Sets an environment variable for a block.
module Variables
  def with_variable(name, value)
    before = ENV.fetch(name, nil)
    ENV[name] = value
    yield
  ensure
    ENV[name] = before
  end

  # Forces the compiler's choices, which small models would otherwise never meet.
  def with_knobs(knobs, &) = with_variable("MASCUDA_KNOBS", knobs, &)
end
