# frozen_string_literal: true

require "tmpdir"

# Pixels, as the painter gives them or as libpng reads them from a file.
RSpec.shared_context "with pictures" do
  let(:pictures) { MasCUDA.const_get(:Pictures) }
  let(:background) { [0x10, 0x14, 0x1c] }
  let(:picture_path) { File.join(Dir.mktmpdir("mascuda"), "out.png") }

  after { FileUtils.remove_entry(File.dirname(picture_path)) }

  # A world has 8 pixels of margin in a picture of 64 or more.
  def draw(sim, width = 116, height = width, **options) = pictures::Painter.new(sim).draw(width:, height:, **options)

  def rows_of(frame) = frame.pixels.bytes.each_slice(3).each_slice(frame.width).to_a

  def rgb(css) = [css.delete("#")].pack("H*").bytes

  def swatches(frame, index = 0) = frame.legend[index][:colors].map { rgb(_1) }

  # The x and y of each pixel of that colour.
  def spots(frame, color)
    rows_of(frame).each_with_index.flat_map { |row, y| row.each_index.select { row[_1] == color }.map { [_1, y] } }
  end

  def centre(spots) = spots.transpose.map { _1.sum.fdiv(spots.size) + 0.5 }

  def near(*numbers) = match(numbers.map { be_within(0.6).of(_1) })

  def png_size(path) = File.binread(path, 8, 16).unpack("N2")
end
