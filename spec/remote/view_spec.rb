# frozen_string_literal: true

RSpec.describe "mascuda view through sshd", :unsanitized do
  include_context "with a runner"
  include_context "through sshd"

  let(:source) { File.read("#{root}/examples/boids.rb") }
  let(:views) { [] }

  after { views.each(&:close) }

  def view_on(backend) = LiveView.new(source, *%W[--seed 3 --set count=300 --backend #{backend}]).tap { views << _1 }

  def seen_in(view)
    view.post("param", name: "vision", value: "3")
    3.times { view.post("step") }
    [view.frame(zoom: 2), view.get("metrics.csv").body, view.json("agent", population: "boids", id: 5)]
  end

  it "shows what a local view shows" do
    expect(seen_in(view_on(backend))).to eq(seen_in(view_on("cpu")))
  end

  it "says that the server was killed, keeps the metrics, and logs in anew at a reset" do
    File.chmod(0o755, write("run", "#!/bin/sh\nset -eu\necho $$ > #{folder}/pid\nexec #{Runners::PATH} --serve\n"))
    view = view_on(backend.sub(Runners::PATH, "#{folder}/run"))
    2.times { view.post("step") }
    Process.kill(:KILL, read("pid").to_i)
    view.post("step")
    expect([view.status[:fault], view.get("metrics.csv").body.lines.size]).to match([/was killed/, 4])
    %w[reset step].each { view.post(_1) }
    expect(view.status).to include(step: 1, fault: nil)
  end
end
