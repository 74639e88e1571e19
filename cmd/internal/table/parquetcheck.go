package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// MaxPage bounds the bytes in a Parquet page once it is decoded. Writers aim
// for about 1 MiB.
const MaxPage = 1 << 28

// checkPages compares a row group's page headers with the file's footer and
// size. The library allocates whatever they claim.
func checkPages(file *io.SectionReader, group format.RowGroup) error {
	in := bufio.NewReader(nil)
	for _, column := range group.Columns {
		chunk := column.MetaData
		at := chunk.DataPageOffset
		if chunk.DictionaryPageOffset != 0 {
			at = chunk.DictionaryPageOffset
		}
		if at < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > file.Size()-at {
			return damagedParquet("a column lies outside the file")
		}
		for end := at + chunk.TotalCompressedSize; at < end; {
			rest := io.NewSectionReader(file, at, end-at)
			in.Reset(rest)
			var page format.PageHeader
			if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(in)).Decode(&page); err != nil {
				return damagedParquet(err)
			}
			read, _ := rest.Seek(0, io.SeekCurrent) // which cannot fail
			at += read - int64(in.Buffered()) + int64(page.CompressedPageSize)
			values := int64(max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues))
			words := int64(page.DictionaryPageHeader.V.NumValues)
			size := int64(page.UncompressedPageSize)
			if page.CompressedPageSize < 0 || at > end || values > chunk.NumValues || words > size || size > chunk.TotalUncompressedSize {
				return damagedParquet("a page claims more than its column holds")
			}
			if max(size, 8*values) > MaxPage {
				return fmt.Errorf("a page is larger than the limit of %d MiB; save the file with smaller pages or row groups", MaxPage>>20)
			}
		}
	}
	return nil
}

// checkedSnappy refuses a block that claims more than it could hold: Snappy
// makes at most 64 bytes from 3.
type checkedSnappy struct{ compress.Codec }

func (c checkedSnappy) Decode(dst, src []byte) ([]byte, error) {
	if claimed, _ := binary.Uvarint(src); claimed > min(MaxPage, 22*uint64(len(src))) {
		return nil, errors.New("a page claims more than it holds")
	}
	return c.Codec.Decode(dst, src)
}
