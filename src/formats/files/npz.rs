//! NumPy's `.npz`: a zip archive of `.npy` files.

use std::io::{Cursor, Read};

use prost::bytes::Bytes;
use zip::ZipArchive;

use super::npy::Header;
use super::{Entry, check_size, damaged};
use crate::error::{Error, Result, refuse};

const KIND: &str = "an .npz archive";

pub fn list(file: Bytes) -> Result<Vec<Entry>> {
    let mut archive = ZipArchive::new(Cursor::new(file)).map_err(damaged(KIND))?;
    let mut members = vec![];
    let mut unpacked = 0_u64;
    for i in 0..archive.len() {
        let member = archive.by_index_raw(i).map_err(damaged(KIND))?;
        unpacked = unpacked.saturating_add(member.size());
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        // Zipping the arrays again on a Mac adds folders of metadata.
        if !member.is_dir() && !name.starts_with("__MACOSX/") {
            members.push((i, name));
        }
    }
    check_size("what the archive unpacks to", unpacked)?;
    if members.is_empty() {
        refuse!("the archive holds no arrays");
    }
    Ok(members
        .into_iter()
        .map(|(i, name)| entry(archive.clone(), i, name.trim_end_matches(".npy")))
        .collect())
}

fn entry(mut archive: ZipArchive<Cursor<Bytes>>, i: usize, name: &str) -> Entry {
    let header =
        archive.by_index(i).map_err(damaged(KIND)).and_then(|mut member| Header::read(&mut member));
    let cells = move |wanted: u64| {
        let mut archive = archive.clone();
        let mut member = archive.by_index(i).map_err(damaged(KIND))?;
        if wanted > member.size() {
            refuse!(
                "the header claims {wanted} bytes of cells, but the archive holds {}",
                member.size()
            );
        }
        Header::read(&mut member)?;
        // The buffer grows only as cells arrive. Asking for one byte more makes the reader check
        // the checksum.
        let mut bytes = vec![];
        member.take(wanted + 1).read_to_end(&mut bytes).map_err(damaged(KIND))?;
        Ok(bytes.into())
    };
    match header {
        Ok(header) => header.entry(name, cells),
        Err(error) => {
            Entry::new(name, Err::<_, Error>(error), vec![], |_| unreachable!("it has no type"))
        }
    }
}
