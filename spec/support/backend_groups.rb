# frozen_string_literal: true

# Runs a group of examples once for each backend:
#
#   on_backends { it("counts") { expect(simulate { agents :ants, count: 3 }.ants.count).to eq(3) } }
#
# The specs of the public API also run through an sshd, as the backend :ssh, unless MASCUDA_SPEC_BACKENDS leaves it out.
module BackendGroups
  PUBLIC_API = %r{spec/(?:api|arrays|checkpoints|files|pictures)/|sweep_spec|stepping_spec}

  def on_backends(backends = BACKENDS, &)
    is_public = PUBLIC_API.match?(metadata[:absolute_file_path]) && (backends.include?(:cpu) || BACKENDS.empty?)
    (is_public && USES_SSH ? [*backends, :ssh] : backends).each do |name|
      context("on :#{name}", backend: name) do
        include_context "with simulations"
        name == :ssh ? include_context("through sshd") : let(:backend) { name }
        class_exec(&)
      end
    end
  end
end

RSpec.shared_context "through sshd" do
  include Variables

  let(:backend) { Runners::Sshd.url }

  around do |example|
    skip "sshd is not installed" unless Runners::Sshd.available?
    with_variable("MASCUDA_SSH", Runners::Sshd.command) { example.run }
  end
end

RSpec.configure { _1.extend(BackendGroups) }
