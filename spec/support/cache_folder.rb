# frozen_string_literal: true

require "fileutils"
require "tmpdir"

# Turns the disk cache on, for this process and its children, in a folder that does not exist yet.
RSpec.shared_context "with a cache" do
  let(:cache) { MasCUDA.const_get(:Cache) }
  let(:cache_folder) { ENV.fetch("MASCUDA_CACHE_DIR") }

  around do |example|
    Dir.mktmpdir("mascuda") { with_variables("MASCUDA_CACHE_DIR" => File.join(_1, "caché/mascuda")) { example.run } }
  end

  def with_variables(values)
    before = values.to_h { |name, _| [name, ENV.fetch(name, nil)] }
    ENV.update(values)
    yield
  ensure
    ENV.update(before)
  end

  def files = Dir.glob("*", base: cache_folder).map { File.join(cache_folder, _1) }
end
